import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { FrameSplitter, uint32 } from '../../src/io/transports/frames.ts';
import * as gearman from '../../src/io/transports/gearman/protocol.ts';
import * as nsq from '../../src/io/transports/nsq/protocol.ts';
import { seeded } from '../support/fuzz.ts';

const bytes = fc.uint8Array({ maxLength: 40 }).map((each) => Buffer.from(each));
const word = fc.stringMatching(/^[\w:é]{0,12}$/);

function assertSurvivesCuts(measure, frame) {
  const sizes = fc.array(fc.integer({ min: 1, max: 70 }), { minLength: 1 });
  const survives = fc.property(fc.array(frame), sizes, (frames, cuts) => {
    const [stream, splitter, got] = [Buffer.concat(frames), new FrameSplitter(measure), []];
    for (let at = 0, turn = 0; at < stream.length; turn++)
      got.push(...splitter.push(stream.subarray(at, (at += cuts[turn % cuts.length]))));
    assert.deepEqual(got, frames);
  });
  fc.assert(survives, seeded(300));
}

test('the frames of NSQ come out whole, wherever the stream is cut', () => {
  const frame = ([type, data]) => Buffer.concat([uint32(4 + data.length), uint32(type), data]);
  assertSurvivesCuts(nsq.measure, fc.tuple(fc.nat(2), bytes).map(frame));
});

test('an answer in HTTP is not taken for a long frame of NSQ', () => {
  assert.throws(() => nsq.measure(Buffer.from('HTTP/1.1 400 Bad Request')), /not the TCP port/);
});

test('the packets and lines of Gearman come out whole, wherever the stream is cut', () => {
  const packet = fc
    .tuple(fc.nat(42), fc.array(bytes))
    .map(([type, all]) => Buffer.concat(gearman.packet(type, ...all)));
  assertSurvivesCuts(
    gearman.measure,
    fc.oneof(
      packet,
      word.map((text) => Buffer.from(`${text}\n`)),
    ),
  );
});

test('the last argument of a Gearman packet may hold any bytes', () => {
  const comesBack = fc.property(fc.array(word, { maxLength: 3 }), bytes, (texts, last) => {
    const frame = Buffer.concat(gearman.packet(31, ...texts, last));
    assert.deepEqual([gearman.typeOf(frame), gearman.argumentsOf(frame, texts.length)], [31, [texts, last]]);
  });
  fc.assert(comesBack, seeded(300));
});
