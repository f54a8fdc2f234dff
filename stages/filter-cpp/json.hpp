// Just enough JSON for the filter: check a line, read its top-level strings, and quote text.
#pragma once

#include <cstdio>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace json {

// The length of the UTF-8 character that the text starts with, or 0 if it starts with none.
inline size_t characterLength(std::string_view text) {
  const unsigned char first = text[0];
  if (first < 0x80) return 1;
  const size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  if (first < 0xc2 || first > 0xf4 || text.size() < length) return 0;
  unsigned code = first & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const size_t shortest = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  return length == shortest && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

inline std::string quote(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const size_t length = characterLength(text);
    const unsigned char first = text[0];
    if (length == 0 || first < ' ' || first == '"' || first == '\\') {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\u%04x", length == 0 ? 0xfffd : first);
      quoted += escape;
    } else {
      quoted += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return quoted + '"';
}

// An object's fields. A value that is not a string reads as "".
using Fields = std::map<std::string, std::string>;

class Reader {
 public:
  explicit Reader(std::string_view text) : rest(text) {}

  // Gives nothing for JSON that is not an object, and throws on text that is not JSON.
  std::optional<Fields> fields() {
    std::optional<Fields> found;
    if (takeMark('{')) found = object(1);
    else value(0);
    takeAll(SPACE);
    expect(rest.empty());
    return found;
  }

 private:
  static constexpr std::string_view SPACE = " \t\r\n", DIGITS = "0123456789";
  static constexpr int MAX_DEPTH = 10000;  // Deeper text could overflow the stack.
  std::string_view rest;

  std::string value(int depth) {
    if (depth > MAX_DEPTH) throw std::runtime_error("nested too deeply");
    if (takeMark('"')) return string();
    if (take("{")) object(depth + 1);
    else if (take("[")) array(depth + 1);
    else if (!take("true") && !take("false") && !take("null")) number();
    return "";
  }

  Fields object(int depth) {
    Fields found;
    if (takeMark('}')) return found;
    do {
      expect(takeMark('"'));
      const std::string key = string();
      expect(takeMark(':'));
      found[key] = value(depth);
    } while (takeMark(','));
    expect(takeMark('}'));
    return found;
  }

  void array(int depth) {
    if (takeMark(']')) return;
    do value(depth);
    while (takeMark(','));
    expect(takeMark(']'));
  }

  void number() {
    take("-");
    expect(take("0") || takeAll(DIGITS));
    if (take(".")) expect(takeAll(DIGITS));
    if (take("e") || take("E")) {
      if (!take("+")) take("-");
      expect(takeAll(DIGITS));
    }
  }

  std::string string() {
    std::string text;
    while (!take("\"")) {
      expect(!rest.empty() && static_cast<unsigned char>(rest[0]) >= ' ');
      if (take("\\")) text += escaped();
      else text += takeBytes(characterLength(rest));
    }
    return text;
  }

  // The filter only looks for ASCII words, so any other escaped character reads as "?".
  char escaped() {
    if (take("u")) {
      const std::string digits(takeBytes(4));
      expect(digits.find_first_not_of("0123456789abcdefABCDEF") == digits.npos);
      const int code = std::stoi(digits, nullptr, 16);
      return code < 0x80 ? code : '?';
    }
    const size_t index = std::string_view("\"\\/bfnrt").find(takeBytes(1));
    expect(index != rest.npos);
    return "\"\\/\b\f\n\r\t"[index];
  }

  std::string_view takeBytes(size_t count) {
    expect(count > 0 && count <= rest.size());
    const std::string_view bytes = rest.substr(0, count);
    rest.remove_prefix(count);
    return bytes;
  }

  bool take(std::string_view word) {
    if (rest.substr(0, word.size()) != word) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  bool takeAll(std::string_view characters) {
    const std::string_view run = rest.substr(0, rest.find_first_not_of(characters));
    rest.remove_prefix(run.size());
    return !run.empty();
  }

  bool takeMark(char mark) {
    takeAll(SPACE);
    return take({&mark, 1});
  }

  static void expect(bool holds) {
    if (!holds) throw std::runtime_error("not JSON");
  }
};

}  // namespace json
