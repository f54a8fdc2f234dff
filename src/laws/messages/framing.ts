import { isAscii } from 'node:buffer';
import { waiverOf } from '../../contract/contract.ts';
import type { FramingName } from '../../contract/promises/names.ts';
import { FRAMING_NAMES } from '../../contract/promises/names.ts';
import type { Fault } from '../../core/fault.ts';
import { joinLines } from '../../core/json/lines.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import type { Action, Script } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { nothingGetsThrough } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { firstAnswerMs } from '../../engine/brief-waits.ts';
import { comparing } from '../../engine/comparison.ts';
import { defineLaw } from '../../engine/law.ts';
import { distinct, PIPE_ATOMIC_BYTES, spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { investigate } from '../../engine/shrinking/shrink.ts';
import { inTimeOrder } from '../../generate/events/streams.ts';
import { delimiterFor } from '../../io/formats/codec.ts';
import { encoded } from '../../io/formats/wire-form.ts';
import { isWindowed } from '../../judge/windows/arrival.ts';

interface Framing {
  sentence: string;
  label: string;
  cause: string;
  frame(lines: Buffer[], session: Session): Action[];
}

const SAMPLE = { ascii: 3, multiByte: 4 };
const PIECE_GAP_MS = 12;
const TIMED_PIECES =
  'Under framing, no answer came between two pieces of the input, so only a timed wait kept them from merging in the pipe.';

const write = (bytes: Buffer): Action => ({ do: 'write', bytes });

const FRAMINGS: Record<FramingName, Framing> = {
  crlf: {
    sentence: 'the result is the same with CRLF line ends',
    label: 'with CRLF',
    cause:
      'The CR is taken for part of the message. JSON and CSV parsers skip it, so give them the line as it is.',
    frame: (lines) => [write(joinLines(lines, '\r\n'))],
  },
  'blank-lines': {
    sentence: 'the result is the same with blank lines',
    label: 'with blank lines',
    cause: 'A blank line is taken for a message, or for the end of the input. Skip it.',
    frame: (lines) => [write(joinLines([Buffer.alloc(0), ...lines], '\n\n').subarray(1))],
  },
  'no-final-newline': {
    sentence: 'the result is the same with no final newline',
    label: 'with no final newline',
    cause:
      'What is left at the end of the input is never looked at. A read that meets the end may still hold a line.',
    frame: (lines) => [write(joinLines(lines).subarray(0, -1))],
  },
  pieces: {
    sentence: 'the result is the same when the bytes arrive in pieces',
    label: 'in pieces',
    cause:
      'Each chunk that is read is taken for whole lines, or is decoded on its own. Collect bytes up to the end of a message, then decode.',
    frame: inPieces,
  },
};

/** `pieces` counts answers from the start of the run, and `no-final-newline` must end it. */
const IN_ONE_PROCESS: FramingName[] = ['pieces', 'crlf', 'blank-lines', 'no-final-newline'];

export const framing = defineLaw({
  name: 'framing',
  about: `
    The result is the same however the lines are delivered. Each variant can be waived by its name.

    Each piece is sent once the stage has answered what came before. If it holds its output back, only a timed wait keeps
    the pieces apart, and the report says so.`,
  parts: FRAMING_NAMES.map((name) => ({
    name,
    title: name,
    sentence: FRAMINGS[name].sentence,
    judge: (session, { valid }) => judgeFraming(session, valid, name),
  })),
  async earlyRuns(session, { valid }, parts) {
    const sample = await sampleOf(session, valid);
    const names = IN_ONE_PROCESS.filter((name) => parts.some((part) => part.name === name));
    const scripts = await Promise.all(names.map((name) => framed(session, name, sample)));
    // A blank line may also be the very first.
    if (names.includes('blank-lines')) scripts.unshift([write(Buffer.from('\n'))]);
    return [
      { scripts, process: 'own' },
      { scripts: [session.batch(sample)], process: 'any' },
    ];
  },
  mayExplain: mayComeFromPieces,
  async explains(fault, session, { valid }) {
    const isJudged = !session.contract.inapplicable?.pieces && !waiverOf(session.contract, 'pieces');
    return (
      isJudged && mayComeFromPieces(fault) && (await judgeFraming(session, valid, 'pieces')).faults.length > 0
    );
  },
});

function judgeFraming(session: Session, valid: JsonMessage[], name: FramingName): Promise<Verdict> {
  return session.remember(name, valid, async () => {
    const sample = await sampleOf(session, valid);
    if (sample.length === 0) return nothingGetsThrough();
    const { label, cause } = FRAMINGS[name];
    const experiment = comparing(session, {
      law: 'framing',
      kind: name,
      summary: `The same messages come out differently when they arrive ${label}.`,
      cause,
      labels: ['plain', label],
      async scripts(some) {
        // The answer to a first message shows that the stage is waiting for the rest of the second.
        const isDoubled = name === 'pieces' && some.length === 1 && !session.contract.dropsRepeats;
        const messages = isDoubled ? [...some, ...some] : some;
        // A timed run first, to know how long the stage takes to start.
        if (session.runner.startMs === 0) await session.afresh(session.batch(messages));
        return [[session.batch(messages)], [await framed(session, name, messages)]];
      },
    });
    return { cases: sample.length, faults: await investigate(session, experiment, sample) };
  });
}

/** Remembered, since its waits follow a start-up time that each run may revise. */
function framed(session: Session, name: FramingName, messages: Message[]): Promise<Script> {
  return session.remember(`framed ${name}`, messages, async () => {
    const lines = messages.map((message) => encoded(session.contract.codecs?.input, message));
    return [...session.setting, ...FRAMINGS[name].frame(lines, session), { do: 'close' }];
  });
}

async function sampleOf(session: Session, valid: JsonMessage[]): Promise<JsonMessage[]> {
  const { productive, usable } = await baselineOf(session, valid);
  // A stage that garbles long input may have got nothing through in a batch.
  const pool = distinct(withoutLongMessages(productive.length > 0 ? productive : usable));
  const short = pool.filter(({ bytes }) => bytes.length < PIPE_ATOMIC_BYTES / 2);
  const from = short.length > 0 ? short : pool;
  const picked = [
    ...spread(
      from.filter(({ bytes }) => isAscii(bytes)),
      SAMPLE.ascii,
    ),
    ...spread(
      (from.some(({ bytes }) => !isAscii(bytes)) ? from : pool).filter(({ bytes }) => !isAscii(bytes)),
      SAMPLE.multiByte,
    ),
  ];
  // An event that came too late would count for nothing, however it was read.
  const events = isWindowed(session.contract) ? inTimeOrder(session.contract, picked) : [];
  return [...picked.filter((message) => !events.includes(message)), ...events];
}

/** Whether a fault may come from nothing more than where a pipe happened to cut a long input. */
function mayComeFromPieces({ input, law, extent }: Fault): boolean {
  const bytes = input.reduce((sum, line) => sum + line.length + 1, 0);
  return law !== 'framing' && (extent === 'once' || bytes > PIPE_ATOMIC_BYTES);
}

/**
 * Each write ends inside the next message. Writes merge in a pipe unless the stage is waiting, so each waits for
 * an output.
 */
function inPieces([first, ...rest]: Buffer[], session: Session): Action[] {
  // Only a stage that holds its output back waits this out. Too short a wait would let the pieces merge, and pass.
  const firstMs = firstAnswerMs(session);
  const { msPerMessage = 0 } = session.runner;
  const actions: Action[] = [];
  const { join } = delimiterFor(session.contract.codecs?.input);
  let tail = join([first as Buffer]);
  for (const [index, line] of rest.entries()) {
    const [frame, cut] = [join([line]), cutPoint(line)];
    const atMostMs = index === 0 ? firstMs : 4 * PIECE_GAP_MS + 2 * msPerMessage;
    actions.push(write(Buffer.concat([tail, frame.subarray(0, cut)])), {
      do: 'await',
      until: { of: 'received', count: index + 1 },
      atMostMs,
      caveat: TIMED_PIECES,
    });
    // The second message also comes in a piece that ends no message at all.
    const middle = index === 0 ? frame.subarray(cut, -1) : Buffer.alloc(0);
    if (index === 0) actions.push(write(middle), { do: 'pause', ms: PIECE_GAP_MS });
    tail = frame.subarray(cut + middle.length);
  }
  return [...actions, write(tail)];
}

/** Where to cut a line: inside its widest UTF-8 character, or else halfway. */
function cutPoint(line: Buffer): number {
  const lead = line.reduce((widest, byte) => Math.max(widest, byte), 0);
  return lead >= 0xc0 ? line.indexOf(lead) + 1 : line.length >> 1;
}
