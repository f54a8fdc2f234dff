require 'json'

# The sound stage. A variant is a module that replaces a hook.
class Alerts
  def lines = $stdin.binmode.each_line
  def blank?(line) = line.match?(/\A[ \t\r\n]*\z/)
  def serious?(entry) = %w[error fatal].include?(entry['level'])
  def failed?(entry) = entry.fetch('status', 0) >= 500
  def keep?(entry) = serious?(entry) || failed?(entry)
  def emit(entry, _line) = puts(JSON.generate(entry))
  def store(line) = warn(JSON.generate(line: line.dup.force_encoding('UTF-8').scrub))
  def finish = nil

  def parse(line)
    text = line.dup.force_encoding('UTF-8')
    raise EncodingError unless text.valid_encoding?

    JSON.parse(text).tap { |entry| raise TypeError unless entry.is_a?(Hash) }
  end

  def handle(line)
    entry = parse(line)
    emit(entry, line) if keep?(entry)
  rescue StandardError
    store(line)
  end

  def main
    lines.each { |line| handle(line) unless blank?(line) }
    finish
  end
end

# Has > for >=, and misses status 500 itself.
module Misses500
  def failed?(entry) = entry.fetch('status', 0) > 500
end

# Forgets the rarest level.
module MissesFatal
  def serious?(entry) = entry['level'] == 'error'
end

# Keeps one level too many.
module KeepsWarnings
  def serious?(entry) = super || entry['level'] == 'warn'
end

# Compares a status that may be nil.
module NilStatus
  def failed?(entry) = entry['status'] >= 500
end

# Exits with 1 when it has raised an alert, as a checking tool would.
module ExitsLikeGrep
  def emit(*) = super.tap { @alerted = true }
  def finish = exit(@alerted ? 1 : 0)
end

# Writes an entry once for each rule that it matches.
module OncePerRule
  def emit(entry, line) = [serious?(entry), failed?(entry)].count(true).times { super(entry, line) }
end

# Trims the message in place.
module StripsMessage
  def emit(entry, line) = super(entry.merge(entry.slice('message').transform_values { _1.to_s.strip }), line)
end

# Lower-cases the keys at the top, to be tolerant of its sources.
module DowncasesKeys
  def emit(entry, line) = super(entry.transform_keys { |key| entry.key?(key.downcase) ? key : key.downcase }, line)
end

# Drops an entry that repeats the one before, as syslog does.
module SquashesRepeats
  def emit(entry, line)
    super unless entry == @last
    @last = entry
  end
end

# Chops the last byte off each line, be it a newline or not.
module ChopsLastByte
  def lines = super.lazy.map { |line| line[0...-1] }
end

# Checks that a line is whole by its last bytes, which a carriage return changes.
module RefusesCarriageReturn
  def parse(line) = line.match?(/\r\n?\z/) ? raise(EOFError) : super
end

# Has its rescue around the loop, so it stops quietly at the first bad line.
module RescueOutsideLoop
  def store(line)
    super
    exit
  end
end

# Stores the line as Ruby would show it, and not as it came.
module StoresInspected
  def store(line) = super(line.inspect)
end

# Sends the worst entries at once, and the rest at the end.
module FatalFirst
  def emit(entry, line) = entry['level'] == 'fatal' ? super : (@held ||= []) << JSON.generate(entry)
  def finish = @held&.each { |text| puts text }
end

# Sound: forwards the bytes that it was sent.
module EchoesLine
  def emit(_entry, line) = $stdout.binmode.puts(line)
end

stage = Alerts.new
ARGV.each { |name| stage.extend(Object.const_get(name.split('-').map(&:capitalize).join)) }
stage.main
