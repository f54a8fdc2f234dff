"""Unwraps change events, on Confluent's client."""
import logging
import signal
import threading
from os import environ

from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

registry = SchemaRegistryClient({"url": environ["REGISTRY"]})
read = AvroDeserializer(registry)
write = AvroSerializer(registry, conf={"auto.register.schemas": False, "use.latest.version": True})
producer = Producer({"bootstrap.servers": environ["BROKERS"], "enable.idempotence": True})


def unwrap(record):
    try:
        change = read(record.value(), SerializationContext(record.topic(), MessageField.VALUE))
    except Exception as error:
        return logging.warning("Skipped offset %d: %s", record.offset(), error)
    if change is None:
        producer.produce(environ["ORDERS"], key=record.key(), value=None)
    elif change["after"]:
        order = write(change["after"], SerializationContext(environ["ORDERS"], MessageField.VALUE))
        producer.produce(environ["ORDERS"], key=record.key(), value=order)


def run(handle):
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    consumer = Consumer(
        {"bootstrap.servers": environ["BROKERS"], "group.id": environ["GROUP"], "enable.auto.commit": False}
    )
    consumer.subscribe([environ["CHANGES"]])
    while not stopping.is_set():
        records = [record for record in consumer.consume(100, 0.1) if not record.error()]
        for record in records:
            handle(record)
        if records:
            producer.flush()
            consumer.commit(asynchronous=False)
    consumer.close()


if __name__ == "__main__":
    run(unwrap)
