from stage import Stage, run


class Unpack(Stage):
    def fields(self, pairs):
        return dict(pair.partition("=")[::2] for pair in pairs.split())

    def work(self, record):
        return [{"fields": self.fields(record["pairs"])}]


class NeedsEqualsSign(Unpack):
    """Unpacks each word into exactly two parts, which a word with no = does not have."""

    def fields(self, pairs):
        return dict(pair.split("=", 1) for pair in pairs.split())


run(Unpack)
