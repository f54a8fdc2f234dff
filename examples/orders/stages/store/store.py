"""Writes sales to Postgres, on FastStream and psycopg."""
import asyncio
import logging
from os import environ

import psycopg
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from faststream import AckPolicy, FastStream
from faststream.kafka import KafkaBroker, KafkaMessage

UPSERT = """
    insert into sales values (%(id)s, %(status)s, %(total)s, %(placed_at)s, %(campaign)s)
    on conflict (id) do update set status = excluded.status, total = excluded.total,
        placed_at = excluded.placed_at, campaign = excluded.campaign"""

read = AvroDeserializer(SchemaRegistryClient({"url": environ["REGISTRY"]}))
database = psycopg.connect(environ["DATABASE"], autocommit=True)


def store(key, sale):
    if sale is None:
        database.execute("delete from sales where id = %s", [key["id"]])
    else:
        database.execute(UPSERT, sale)


def run(handle, ack_policy=AckPolicy.NACK_ON_ERROR):
    broker = KafkaBroker(environ["BROKERS"], logger=None)

    @broker.subscriber(environ["SALES"], group_id=environ["GROUP"], ack_policy=ack_policy)
    def on_sale(message: KafkaMessage):
        record = message.raw_message
        try:
            key, sale = read(record.key), read(record.value)
        except Exception as error:
            return logging.warning("Skipped offset %d: %s", record.offset, error)
        try:
            handle(key, sale)
        except psycopg.OperationalError:
            app.exit()
            raise

    app = FastStream(broker)
    asyncio.run(app.run())


if __name__ == "__main__":
    run(store)
