"""On confluent-kafka. With "transactions" it writes to Kafka exactly once, and else to Redis, with dead letters on Kafka."""
import os
import signal
import sys

from confluent_kafka import Consumer, Producer
from seen import handle

brokers = {"bootstrap.servers": os.environ["BROKERS"]}
is_timed = "timed" in sys.argv
commits = {"enable.auto.commit": is_timed, "auto.commit.interval.ms": 800}
# The client's default of starting at the end of a topic is left as it is.
consumer = Consumer({**brokers, **commits, "group.id": os.environ["GROUP"], "fetch.wait.max.ms": 20})
is_running = True


def stop(*_):
    global is_running
    is_running = False


def batches():
    while is_running:
        messages = [each for each in consumer.consume(500, 0.02) if not each.error()]
        if messages:
            yield [(*handle(each.value() or b""), each.key()) for each in messages]


def with_transactions():
    producer = Producer({**brokers, "transactional.id": os.environ["GROUP"], "retry.backoff.ms": 10})
    producer.init_transactions()
    # Else the client looks up a new topic only at its next scan, up to a second later.
    for name in ("OUT", "DEAD"):
        producer.list_topics(os.environ[name])
    for results in batches():
        producer.begin_transaction()
        for output, record, key in results:
            producer.produce(os.environ["OUT" if output else "DEAD"], output or record, key)
        offsets = consumer.position(consumer.assignment())
        producer.send_offsets_to_transaction(offsets, consumer.consumer_group_metadata())
        producer.commit_transaction()


def to_redis():
    import redis

    server, producer = redis.Redis.from_url(os.environ["URL"]), Producer(brokers)
    producer.list_topics(os.environ["DEAD"])
    for results in batches():
        for output, record, key in results:
            if output:
                server.rpush(os.environ["OUT"], output)
            else:
                producer.produce(os.environ["DEAD"], record, key)
        producer.flush()
        if not is_timed:
            consumer.commit(asynchronous=False)


if not is_timed:
    signal.signal(signal.SIGTERM, stop)
consumer.subscribe([os.environ["IN"]])
with_transactions() if "transactions" in sys.argv else to_redis()
consumer.close()
