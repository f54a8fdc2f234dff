"""Keeps its outputs in a cache, which it flushes as it commits, every INTERVAL seconds. Kafka Streams does the same."""
import os
import time

from confluent_kafka import Consumer

env = os.environ.get
consumer = Consumer({"bootstrap.servers": env("BROKERS"), "group.id": env("GROUP"), "enable.auto.commit": False})
consumer.subscribe([env("IN")])
while True:
    cache, due = [], time.monotonic() + float(env("INTERVAL"))
    while time.monotonic() < due:
        cache += [message.value() for message in consumer.consume(100, 0.1) if not message.error()]
    for body in cache:
        print(body.decode(), flush=True)
    if cache:
        consumer.commit(asynchronous=False)
