from stage import Stage, demand, run


class OrderLines(Stage):
    def line(self, order, position, item):
        return {"order_id": order["id"], "status": order["status"], "position": position, "sku": item["sku"]}

    def work(self, order):
        demand(isinstance(order["items"], list), "items must be a list")
        return [self.line(order, position, item) for position, item in enumerate(order["items"])]


class MutableDefault(OrderLines):
    """A list as a default argument keeps the lines of earlier orders. (The cap only bounds the output.)"""

    def work(self, order, lines=[]):
        lines += super().work(order)
        del lines[:-50]
        return lines


class PositionRunsOn(OrderLines):
    """The position is not set back for each order."""

    position = -1

    def line(self, order, _, item):
        self.position += 1
        return super().line(order, self.position, item)


class StripsId(OrderLines):
    """Trims the id that it is meant to carry."""

    def line(self, order, position, item):
        return {**super().line(order, position, item), "order_id": order["id"].strip()}


class LeaksNote(OrderLines):
    """Copies an optional field into an output that is closed."""

    def line(self, order, position, item):
        note = {"note": order["note"]} if order.get("note") else {}
        return {**super().line(order, position, item), **note}


run(OrderLines)
