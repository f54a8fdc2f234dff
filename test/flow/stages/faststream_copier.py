"""FastStream on NATS or RabbitMQ: works on each message for 20 ms, and passes it on. VARIANT says when it acknowledges."""
import asyncio
import os

from faststream import AckPolicy, Context, FastStream

env = os.environ.get
VARIANT = env("VARIANT")

if env("URL").startswith("nats"):
    from faststream.nats import JStream, NatsBroker, PullSub

    broker = NatsBroker(env("URL"), logger=None)
    stream = JStream(env("IN"), declare=False)
    subscriber = broker.subscriber(
        env("IN"), stream=stream, durable=env("GROUP"), pull_sub=PullSub(batch_size=1), ack_policy=AckPolicy.MANUAL
    )
else:
    from faststream.rabbit import RabbitBroker, RabbitQueue

    broker = RabbitBroker(env("URL"), logger=None)
    subscriber = broker.subscriber(RabbitQueue(env("IN"), durable=True), ack_policy=AckPolicy.MANUAL)


@subscriber
async def copy(message=Context()):
    if VARIANT == "acknowledges-first":
        await message.ack()
    await asyncio.sleep(0.02)
    await broker.publish(message.body, env("OUT"))
    if VARIANT == "sound":
        await message.ack()


asyncio.run(FastStream(broker, logger=None).run())
