"""Answers requests where reply_to says, and leaves bad ones to the broker's dead-lettering. FAULT names a twin's mistake."""
import json
import os
import signal

import pika

FAULT = os.environ.get("FAULT")
connection = pika.BlockingConnection(pika.URLParameters(os.environ["URL"]))
channel = connection.channel()
stopping = []
signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))


def answer(channel, delivery, request, body):
    try:
        json.loads(body.decode())
    except ValueError:
        return channel.basic_reject(delivery.delivery_tag, requeue=False)
    hops = request.headers["hops"] + 1
    reply = pika.BasicProperties(
        correlation_id=None if FAULT else request.correlation_id,
        headers={"hops": str(hops) if FAULT else hops},
    )
    channel.basic_publish("", request.reply_to, body, reply)
    channel.basic_ack(delivery.delivery_tag)


channel.basic_consume(os.environ["IN"], answer)
while not stopping:
    connection.process_data_events(0.02)
connection.close()
