import json
import sys
import unicodedata

from stage import Stage, demand, refuse, run


class Measure(Stage):
    def preview(self, text):
        return text[:20]

    def measure(self, post):
        post.setdefault("stats", {}).update(chars=len(post["text"]), preview=self.preview(post["text"]))

    def work(self, post):
        if "text" in post:
            demand(isinstance(post["text"], str), "text must be a string")
            self.measure(post)
        return [post]


class PrintsRepr(Measure):
    """Prints the dict itself, which is Python and not JSON."""

    def dump(self, post):
        return repr(post)


class Indents(Measure):
    """Spreads each message over several lines."""

    def dump(self, post):
        return json.dumps(post, indent=2)


class EllipsisOverflows(Measure):
    """Adds the dots after cutting to the limit."""

    def preview(self, text):
        return text[:20] + "..." if len(text) > 20 else text


class SplitsOnSeparators(Measure):
    """str.splitlines also splits at U+2028, in the middle of a message."""

    def lines(self):
        for line in super().lines():
            for part in line.decode(errors="surrogateescape").splitlines():
                yield part.encode(errors="surrogateescape")


class FirstWordOfNothing(Measure):
    """Takes the first word of a text that may have none."""

    def preview(self, text):
        return text.split()[0][:20]


class ReplacesStats(Measure):
    """Assigns the whole object, where it owns only two of its fields."""

    def measure(self, post):
        post["stats"] = {}
        super().measure(post)


class NormalisesAccents(Measure):
    """Composes accents in the text itself, and not in a copy."""

    def measure(self, post):
        post["text"] = unicodedata.normalize("NFC", post["text"])
        super().measure(post)


class DropsFalsy(Measure):
    """Leaves out "empty" fields, and so also false and 0."""

    def dump(self, post):
        return super().dump({key: value for key, value in post.items() if value or key == "text"})


class RoundsFloats(Measure):
    """Rounds each fraction to six places as it reads."""

    def parse(self, line):
        return json.loads(line.decode(), parse_constant=refuse, parse_float=lambda text: round(float(text), 6))


class RunningCount(Measure):
    """The count of characters is never set back."""

    chars = 0

    def measure(self, post):
        super().measure(post)
        self.chars += post["stats"]["chars"]
        post["stats"]["chars"] = self.chars


class ShortPreviewInJapanese(Measure):
    """Cuts the preview by language, which it is not meant to read."""

    def measure(self, post):
        super().measure(post)
        if post.get("lang") == "ja":
            post["stats"]["preview"] = post["text"][:10]


class SaltedHash(Measure):
    """Uses hash() for a fingerprint, which differs in each process."""

    def preview(self, text):
        return format(hash(text), "x")


class StopsAtBlankLine(Measure):
    """Strips each line before it tests for the end of the input."""

    def lines(self):
        while (line := sys.stdin.buffer.readline()).strip():
            yield line


class DiesOnBadBytes(Measure):
    """Decodes in its loop, outside the try."""

    def lines(self):
        return (line.decode().encode() for line in super().lines())


class DiesOnNonObject(Measure):
    """Catches only what the parser raises, so a line such as 42 kills it."""

    def store(self, line, error):
        if str(error) == "not an object":
            raise error
        super().store(line, error)


class SortsById(Measure):
    """Collects all posts, and writes them by id."""

    def main(self):
        self.held = []
        super().main()
        for text in sorted(self.held, key=lambda text: str(json.loads(text).get("id"))):
            super().write(text)

    def write(self, text):
        self.held.append(text)


class NeverFlushes(Measure):
    """On a pipe, print holds its output until a block is full."""

    def write(self, text):
        print(text)


# Sound, with odd habits.


class SortsKeysInAscii(Measure):
    def dump(self, post):
        return json.dumps(post, sort_keys=True)


class OpensDevices(Measure):
    def lines(self):
        sys.stderr = open("/dev/stderr", "w", buffering=1)
        return (line for line in open("/dev/stdin", "rb") if line.strip())


run(Measure)
