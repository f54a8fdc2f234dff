"""Passes orders on with Confluent's own serializers, on Kafka or in frames on stdio. FAULT plants a fault."""
import base64
import json
import os
import signal
import struct
import sys

from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.serialization import MessageField, SerializationContext

FORMAT, FAULT = os.environ["FORMAT"], os.environ.get("FAULT", "")
IN, OUT = os.environ.get("IN", "input"), os.environ.get("OUT", "output")
registry = SchemaRegistryClient({"url": os.environ["REGISTRY"]})
settings = json.loads(os.environ.get("SERIALIZER", "{}"))

if FORMAT == "avro":
    from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer

    schema = json.load(open("order.avsc"))
    next(field for field in schema["fields"] if field["name"] == "address")["type"][1] = json.load(open("common/address.avsc"))
    read = AvroDeserializer(registry, json.dumps(schema))
    write = AvroSerializer(registry, json.dumps(schema), conf=settings)
elif FORMAT == "protobuf":
    from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, timestamp_pb2, wrappers_pb2  # noqa: F401

    pool = descriptor_pool.Default()
    for file in descriptor_pb2.FileDescriptorSet.FromString(open("order.desc", "rb").read()).file:
        pool.Add(file)
    Order = message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Order"))
    read = ProtobufDeserializer(Order, schema_registry_client=registry)
    write = ProtobufSerializer(Order, registry, settings)
else:
    from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer

    read = JSONDeserializer(None, schema_registry_client=registry)
    write = JSONSerializer(open("order.schema.json").read(), registry, conf=settings)


def handle(body):
    try:
        order = read(body, SerializationContext(IN, MessageField.VALUE))
        if order is None:
            raise ValueError("a tombstone")
    except Exception as error:
        if FAULT == "trusting":
            raise
        record = {"message": base64.b64encode(body or b"").decode(), "error": repr(error)}
        print(json.dumps(record), file=sys.stderr, flush=True)
        return None
    if FORMAT == "protobuf":
        order.band = "many" if order.unit_count > 9 else "few"
        if FAULT == "discards":
            order.DiscardUnknownFields()
    elif FAULT == "or-default":
        order["quantity"] = order["quantity"] or 1
    return write(order, SerializationContext(OUT, MessageField.VALUE))


if "BROKERS" not in os.environ:
    while prefix := sys.stdin.buffer.read(4):
        if answer := handle(sys.stdin.buffer.read(struct.unpack(">I", prefix)[0])):
            sys.stdout.buffer.write(struct.pack(">I", len(answer)) + answer)
    sys.exit()

stopping = []
signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
brokers = {"bootstrap.servers": os.environ["BROKERS"]}
consumer = Consumer({**brokers, "group.id": os.environ["GROUP"], "auto.offset.reset": "earliest", "enable.auto.commit": False})
producer = Producer(brokers)
consumer.subscribe([IN])
while not stopping:
    messages = [each for each in consumer.consume(500, 0.05) if not each.error()]
    for message in messages:
        if answer := handle(message.value()):
            producer.produce(OUT, answer, message.key())
    if messages:
        producer.flush()
        consumer.commit(asynchronous=False)
consumer.close()
