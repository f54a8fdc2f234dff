import assert from 'node:assert/strict';
import { test } from 'node:test';
import { uint32 } from '../../src/io/transports/frames.ts';
import { wiretap as kafkaTap } from '../../src/io/transports/kafka/wiretap.ts';
import { wiretap as amqpTap } from '../../src/io/transports/rabbitmq/wiretap.ts';

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const byteByByte = (pass, all) => Buffer.concat([...all].map((byte) => pass(Buffer.of(byte))));
const sized = (...parts) => bytes(uint32(bytes(...parts).length), ...parts);

test("Kafka's wiretap puts the relay's address in metadata, and leaves a fetched message as it is", () => {
  const tap = kafkaTap({ host: 'kafka', port: 9092 }, { host: '127.0.0.1', port: 4000 });
  const request = (apiKey, id) => sized([0, apiKey, 0, 9], uint32(id));
  const answer = (id, host, port) => sized(uint32(id), [host.length + 1], host, uint32(port), 'rest');
  const asked = bytes(request(1, 7), request(3, 8));
  assert.deepEqual(byteByByte(tap.fromClient, asked), asked);
  assert.deepEqual(
    byteByByte(tap.fromBroker, bytes(answer(7, 'kafka', 9092), answer(8, 'kafka', 9092))),
    bytes(answer(7, 'kafka', 9092), answer(8, '127.0.0.1', 4000)),
  );
  assert.equal(tap.hasPublished, false);
  tap.fromClient(request(0, 9));
  assert.equal(tap.hasPublished, true);
});

test("AMQP's wiretap counts single and multiple acknowledgements, and no body that looks like one", () => {
  const tap = amqpTap();
  const frame = (type, channel, tag, multiple) =>
    bytes([type, 0, channel], sized([0, 60, 0, 80], uint32(0), uint32(tag), [multiple]), [0xce]);
  byteByByte(tap.fromClient, bytes('AMQP', [0, 0, 9, 1], frame(1, 1, 2, 0), frame(3, 1, 9, 1)));
  assert.equal(tap.acknowledged, 1);
  tap.fromClient(bytes(frame(1, 1, 5, 1), frame(1, 2, 1, 0)));
  assert.equal(tap.acknowledged, 6);
});
