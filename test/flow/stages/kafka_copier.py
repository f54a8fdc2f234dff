"""Works on each message of a Kafka topic for 20 ms, and passes it on. VARIANT says when it commits."""
import os
import signal
import sqlite3
import time
import urllib.request
import uuid

from confluent_kafka import Consumer, Producer

env = os.environ.get
VARIANT = env("VARIANT")
is_running = True


def stop(*_):
    global is_running
    is_running = False


signal.signal(signal.SIGTERM, stop)
servers = {"bootstrap.servers": env("BROKERS")}
consumer = Consumer(
    {
        **servers,
        "group.id": env("GROUP"),
        "fetch.wait.max.ms": 20,
        "enable.auto.commit": VARIANT in ("auto-commits", "batches-commits"),
        "enable.auto.offset.store": VARIANT != "batches-commits",
    }
)
# With a new id at each start, nothing aborts the transaction of a copy that was killed.
producer = Producer({**servers, **({"transactional.id": str(uuid.uuid4())} if VARIANT == "transactions" else {})})
if VARIANT == "transactions":
    producer.init_transactions()


def write(body):
    if env("URL"):
        return urllib.request.urlopen(env("URL"), body).close()
    if env("DATABASE"):
        with sqlite3.connect(env("DATABASE"), timeout=float(env("PATIENCE", 30))) as database:
            return database.execute("insert or ignore into copies values (?)", [body.decode()])
    if env("FILE"):
        with open(env("FILE"), "ab") as file:
            return file.write(body + b"\n")
    if not env("OUT"):
        return print(body.decode(), flush=True)
    producer.produce(env("OUT"), body)
    producer.flush()


consumer.subscribe([env("IN")])
while is_running:
    message = consumer.poll(0.02)
    if not message or message.error():
        continue
    if VARIANT == "commits-first":
        consumer.commit(message, asynchronous=False)
    if VARIANT == "transactions":
        producer.begin_transaction()
        write(message.value())
    time.sleep(0.02)
    if VARIANT == "transactions":
        producer.send_offsets_to_transaction(consumer.position(consumer.assignment()), consumer.consumer_group_metadata())
        producer.commit_transaction()
    else:
        write(message.value())
    if VARIANT == "batches-commits":
        consumer.store_offsets(message)
consumer.close()
