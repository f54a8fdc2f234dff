from stage import Stage, demand, run


class Parcels(Stage):
    def work(self, shipment):
        demand(isinstance(shipment["parcels"], list), "parcels must be a list")
        rest = {key: value for key, value in shipment.items() if key != "parcels"}
        return [{**rest, "parcel": parcel} for parcel in shipment["parcels"]]


class BareAfterFirst(Parcels):
    """Reuses the shipment for the first output, and builds the others from the fields that it knows."""

    def work(self, shipment):
        outputs = super().work(shipment)
        return outputs[:1] + [{"id": each.get("id"), "parcel": each["parcel"]} for each in outputs[1:]]


run(Parcels)
