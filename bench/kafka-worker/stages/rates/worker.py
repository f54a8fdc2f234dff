"""FastStream on Kafka: asks a service which carrier takes each parcel. With DROPS set, it loses the heavy ones."""
import asyncio
import json
import os

import httpx
from faststream import AckPolicy, FastStream
from faststream.kafka import KafkaBroker, KafkaMessage
from pydantic import BaseModel

env = os.environ.get
broker = KafkaBroker(env("BROKERS"), logger=None)
zones = httpx.AsyncClient(base_url=env("ZONES_URL"), timeout=30)


class Parcel(BaseModel, strict=True):
    parcel: str
    zone: str
    grams: float


async def undecoded(message):
    return message.body


@broker.subscriber(
    env("PARCELS"),
    group_id=env("GROUP"),
    auto_offset_reset="earliest",
    ack_policy=AckPolicy.NACK_ON_ERROR,
    decoder=undecoded,
)
async def rate(message: KafkaMessage):
    try:
        fields = json.loads(message.body)
        parcel = Parcel.model_validate(fields)
        answer = (await zones.get(f"/zones/{parcel.zone}")).raise_for_status()
        rated = {**fields, "carrier": answer.json()["carrier"]}
    except (ValueError, KeyError, RecursionError, httpx.HTTPError) as error:
        record = message.raw_message
        original = None if record.value is None else record.value.decode(errors="replace")
        await broker.publish({"message": original, "error": type(error).__name__}, env("FAILED"), key=record.key)
        return
    if not (env("DROPS") and parcel.grams > 20_000):
        await broker.publish(json.dumps(rated).encode(), env("RATED"))


asyncio.run(FastStream(broker, logger=None).run())
