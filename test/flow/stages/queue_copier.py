"""Works on each message for 20 ms and passes it on, on RabbitMQ, NSQ or a Redis list. VARIANT says when it acknowledges."""
import os
import signal
import socket
import struct
import sys
import time

env = os.environ.get
signal.signal(signal.SIGTERM, lambda *_: sys.exit())


def copy(body, publish, acknowledge):
    if env("VARIANT") == "acknowledges-first":
        acknowledge()
    time.sleep(0.02)
    publish(body)
    if env("VARIANT") == "sound":
        acknowledge()


def on_rabbitmq():
    import pika

    channel = pika.BlockingConnection(pika.URLParameters(env("URL"))).channel()
    channel.confirm_delivery()
    channel.basic_qos(prefetch_count=10)
    for delivery, _, body in channel.consume(env("IN")):
        copy(body, lambda body: channel.basic_publish("", env("OUT"), body), lambda: channel.basic_ack(delivery.delivery_tag))


def on_redis():
    import redis

    client = redis.Redis.from_url(env("URL"))
    while client.lmove(env("GROUP"), env("IN"), "RIGHT", "LEFT"):
        pass
    while True:
        body = client.blmove(env("IN"), env("GROUP"), 0)
        copy(body, lambda body: client.rpush(env("OUT"), body), lambda: client.lrem(env("GROUP"), 1, body))


def on_nsq():
    def tell(wire, command, body=None):
        wire.write(command + (b"" if body is None else struct.pack(">I", len(body)) + body))
        wire.flush()

    def frame(wire):
        size, kind = struct.unpack(">II", wire.read(8))
        return kind, wire.read(size - 4)

    def publish(body):
        tell(producer, b"PUB %s\n" % env("OUT").encode(), body)
        frame(producer)

    consumer, producer = (socket.create_connection((env("HOST"), env("PORT"))).makefile("rwb") for _ in range(2))
    tell(producer, b"  V2")
    tell(consumer, b"  V2IDENTIFY\n", b'{"msg_timeout": 1000}')
    tell(consumer, ("SUB %s %s\nRDY 1\n" % (env("IN"), env("GROUP"))).encode())
    while True:
        kind, data = frame(consumer)
        if kind == 2:
            copy(data[26:], publish, lambda: tell(consumer, b"FIN %s\n" % data[10:26]))


{"amqp": on_rabbitmq, "redis": on_redis, "nsq": on_nsq}[env("URL").split(":")[0]]()
