import json
import sys


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def demand(holds, problem):
    if not holds:
        raise ValueError(problem)


class Stage:
    """A sound stage, but for its work. A variant is a subclass that replaces a hook."""

    def lines(self):
        return (line for line in sys.stdin.buffer if line.strip())

    def parse(self, line):
        return json.loads(line.decode(), parse_constant=refuse)

    def dump(self, message):
        return json.dumps(message, ensure_ascii=False)

    def write(self, text):
        print(text, flush=True)

    def store(self, line, error):
        record = {"message": line.decode(errors="replace"), "error": str(error)}
        print(json.dumps(record), file=sys.stderr)

    def handle(self, line):
        try:
            message = self.parse(line)
            demand(isinstance(message, dict), "not an object")
            for text in [self.dump(output) for output in self.work(message)]:
                self.write(text)
        except Exception as error:
            self.store(line, error)

    def main(self):
        sys.stdout.reconfigure(encoding="utf-8")
        for line in self.lines():
            self.handle(line)


def run(job):
    """Runs the job with the variants named on the command line: strips-text is the class StripsText."""
    known = {variant.__name__: variant for variant in job.__subclasses__()}
    chosen = [known[name.title().replace("-", "")] for name in sys.argv[1:]]
    type("Chosen", (*chosen, job), {})().main()
