"""Joins orders to checkouts, on Quix Streams. Both topics are keyed by the order's id."""
import json
from os import environ
from pathlib import Path

from quixstreams import Application
from quixstreams.models import SchemaRegistryClientConfig
from quixstreams.models.serializers.avro import AvroDeserializer, AvroSerializer

SALE = json.loads((Path(__file__).parent / "../../contracts/sale.avsc").read_text())
registry = SchemaRegistryClientConfig(url=environ["REGISTRY"])


def attribute(order, checkout):
    return order and {**order, "campaign": checkout and checkout["campaign"]}


def run(how):
    app = Application(
        broker_address=environ["BROKERS"],
        consumer_group=environ["GROUP"],
        state_dir=environ["STATE"],
        auto_offset_reset="earliest",
        commit_interval=0.2,
        on_consumer_error=lambda error, record, log: log.warning("Skipped a record: %s", error) or True,
    )
    avro = AvroDeserializer(schema_registry_client_config=registry)
    orders, checkouts = (
        app.dataframe(app.topic(environ[name], value_deserializer=avro)) for name in ("ORDERS", "CHECKOUTS")
    )
    sales = app.topic(environ["SALES"], value_serializer=AvroSerializer(SALE, schema_registry_client_config=registry))
    orders.join_asof(checkouts, how=how, on_merge=attribute).to_topic(sales)
    app.run()


if __name__ == "__main__":
    run(how="left")
