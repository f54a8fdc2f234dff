"""Marks each row as seen, and passes tombstones on. The argument names a fault."""
import json
import os
import signal
import sys

from confluent_kafka import Consumer, Producer

fault = sys.argv[1] if len(sys.argv) > 1 else None
brokers = {"bootstrap.servers": os.environ["BROKERS"]}
group, source = os.environ.get("GROUP", "marker"), os.environ.get("IN", "rows")
target = os.environ.get("OUT", "rows.seen")
consumer = Consumer({**brokers, "group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 20})
producer = Producer({**brokers, "linger.ms": 0})
is_running = True


def stop(*_):
    global is_running
    is_running = False


def outputs_of(body):
    if body is None and fault != "crashes":
        return {"drops": [], "spells": ["null"]}.get(fault, [None])
    try:
        return [json.dumps({**json.loads(body.decode()), "seen": True})]
    except (ValueError, TypeError):
        return []


signal.signal(signal.SIGTERM, stop)
producer.list_topics(target)
consumer.subscribe([source])
while is_running:
    messages = [each for each in consumer.consume(500, 0.02) if not each.error()]
    for message in reversed(messages) if fault == "reverses" else messages:
        for output in outputs_of(message.value()):
            producer.produce(target, output, None if output is None and fault == "unkeys" else message.key())
    if messages:
        producer.flush()
        consumer.commit(asynchronous=False)
consumer.close()
