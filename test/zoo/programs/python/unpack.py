from stage import Stage, run


class Unpack(Stage):
    def fields(self, pairs):
        return dict(pair.partition("=")[::2] for pair in pairs.split())

    def work(self, record):
        return [{"fields": self.fields(record["pairs"])}]


class NeedsEqualsSign(Unpack):
    """Sound: it takes only name=value words, which the schema cannot say and `generate: examples` allows for."""

    def fields(self, pairs):
        return dict(pair.split("=", 1) for pair in pairs.split())


run(Unpack)
