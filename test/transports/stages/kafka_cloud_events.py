"""CloudEvents in binary mode on Kafka, with dead letters as Kafka Connect writes them. FAULT names a twin's mistake."""
import json
import os
import signal

from cloudevents.http import CloudEvent
from cloudevents.kafka import KafkaMessage, from_binary, to_binary
from confluent_kafka import Consumer, Producer

env = os.environ
FAULT = env.get("FAULT", "")
consumer = Consumer(
    {
        "bootstrap.servers": env["BROKERS"],
        "group.id": env["GROUP"],
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
        "fetch.wait.max.ms": 20,
    }
)
producer = Producer({"bootstrap.servers": env["BROKERS"], "linger.ms": 0})
stopping = []
signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))


def shipped(record):
    event = from_binary(KafkaMessage(dict(record.headers()), record.key(), record.value()), CloudEvent)
    attributes = {"type": "shop.order.shipped", "source": "/shipping", "subject": event["subject"]}
    attributes["datacontenttype"] = "application/json"
    if FAULT == "wrong-type":
        attributes["type"] = event["type"]
    return to_binary(CloudEvent(attributes, {**event.data, "shipped": True}), json.dumps)


consumer.subscribe([env["IN"]])
while not stopping:
    record = consumer.poll(0.02)
    if record is None or record.error():
        continue
    try:
        message = shipped(record)
        producer.produce(env["OUT"], message.value, record.key(), headers=message.headers)
    except Exception as error:
        key = None if FAULT == "drops-key" else record.key()
        producer.produce(env["DEAD"], record.value(), key, headers={"error": repr(error)})
    producer.flush()
    consumer.commit(record, asynchronous=False)
consumer.close()
