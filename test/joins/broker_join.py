"""Gives each order the name of its customer, on Redis streams or on Kafka. The second argument names a fault."""
import json
import os
import sys
import threading
import time

transport, fault = sys.argv[1], "".join(sys.argv[2:])
ORDERS, CUSTOMERS, OUT, GROUP = (os.environ[name] for name in ("ORDERS", "CUSTOMERS", "OUT", "GROUP"))
names = {}


def outputs_of(channel, key, body):
    if body is None:
        if channel == CUSTOMERS and fault != "ignores-tombstones":
            names.pop(int(key), None)
        return []
    try:
        message = json.loads(body)
        if channel == ORDERS:
            return [json.dumps({**message, "name": names[message["customer"]]})]
        names[message["id"]] = message["name"]
    except (ValueError, KeyError, TypeError):
        pass
    return []


def on_redis(channel):
    import redis

    server = redis.Redis.from_url(os.environ["URL"])
    while True:
        entries = server.xreadgroup(GROUP, "one", {channel: ">"}, block=0)[0][1]
        # Orders would overtake their customers, if they were sent before those were acknowledged.
        time.sleep(0.1 if channel == CUSTOMERS else 0)
        for _, fields in entries:
            for output in outputs_of(channel, None, fields[b"data"]):
                server.xadd(OUT, {"data": output})
        server.xack(channel, GROUP, *(entry for entry, _ in entries))


def on_kafka():
    from confluent_kafka import Consumer, Producer

    settings = {"bootstrap.servers": os.environ["BROKERS"]}
    consumer = Consumer({**settings, "group.id": GROUP, "enable.auto.commit": False})
    producer = Producer(settings)
    consumer.subscribe([ORDERS, CUSTOMERS])
    while True:
        records = [each for each in consumer.consume(1000, 0.05) if not each.error()]
        for record in records:
            for output in outputs_of(record.topic(), record.key(), record.value()):
                producer.produce(OUT, output)
        if records:
            producer.flush()
            consumer.commit(asynchronous=False)


if transport == "kafka":
    on_kafka()
threading.Thread(target=on_redis, args=[CUSTOMERS], daemon=True).start()
on_redis(ORDERS)
