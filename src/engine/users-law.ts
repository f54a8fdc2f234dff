// Adapts a user's law, which sees plain JavaScript values, to the engine, whose messages keep every digit and are
// compared by identity.

import { isDeepStrictEqual } from 'node:util';
import type { Contract } from '../contract/contract.ts';
import { SetupError } from '../contract/files/setup-error.ts';
import { fromNative, toNative } from '../core/json/native.ts';
import type { Message } from '../core/message.ts';
import { copyOf, messageFromBytes, messageFromValue } from '../core/message.ts';
import { badEnding, type Stored } from '../core/script/history.ts';
import type { Script } from '../core/script/script.ts';
import type { Condition, Law, LawDefinition } from './law.ts';
import { defineLaw } from './law.ts';
import type { Complaint, Run, Trial, Trials, Undecided } from './trials.ts';
import { runOf } from './trials.ts';

/** An integer too large for a double is a `bigint`. `value` is undefined for a line that is not JSON. */
export interface PlainMessage {
  // biome-ignore lint/suspicious/noExplicitAny: a law knows the shape of its own messages.
  value: any;
  bytes?: Buffer;
}

/** `Shape`, with each of the engine's messages as a plain one. */
export type Plain<Shape> = Shape extends Message
  ? PlainMessage
  : Shape extends readonly (infer Item)[]
    ? Plain<Item>[]
    : Shape extends object
      ? { [Key in keyof Shape]: Plain<Shape[Key]> }
      : Shape;

/** One experiment. To shrink a failure, it is run again on fewer and smaller inputs, so use those that you are given. */
export interface PlainTrial {
  inputs: PlainMessage[];
  /** Shrinking only takes messages out, and does not edit them. */
  keepsValues?: boolean;
  /**
   * Each script runs in a process of its own. Default: one that sends all the inputs. A script is a list of actions,
   * such as `{ do: 'send', messages }`, `{ do: 'await', until: { of: 'received', count: 1 } }`,
   * `{ do: 'fail', service: 'geo', status: 503, times: 1 }` and `{ do: 'close' }`.
   */
  scripts?(inputs: PlainMessage[]): Plain<Script>[] | Promise<Plain<Script>[]>;
  /**
   * Returns complaints, none if all is well, or `{ unknown: reason }`. A crash or a hang is a fault regardless.
   * A run has `inputs`, `outputs`, `outcomes` (inputs with their `outputs` and `stored` records), `log`, `events` and
   * `snapshots`. A complaint has a `summary`, and may have `facts`, a `cause` and the inputs that are `suspects`.
   */
  judge(runs: Plain<Run>[], inputs: PlainMessage[]): Judged | Promise<Judged>;
}

type Judged = Plain<Complaint>[] | Undecided;

/** What a user's law may do with the stage. */
export interface LawSession {
  contract: Contract;
  seed: number;
  /** The valid messages that the stage gets through: the contract's examples, and generated ones. */
  messages: PlainMessage[];
  /** The script that sends these messages, and closes the input. */
  batch(messages: PlainMessage[]): Plain<Script>;
  /** A script that has been run before is not run again. */
  run(script: Plain<Script>): Promise<Plain<Run>>;
}

/** A law that throws, sends nothing or gets no output is unknown, and never held. */
export interface UsersLaw<Params = never> {
  /** Lower-case letters, digits and `-`. */
  name: string;
  /** What it means, for `stagecheck docs`. */
  about: string;
  /** The JSON Schema of the parameters of its promise. Defaults are filled in, and unknown keys are refused. */
  params?: LawDefinition['params'];
  /** `required`: judged only where promised. `optional`: always judged. Default: `required` if a parameter is. */
  promise?: 'required' | 'optional';
  /** Given `{ contract, stages }`, returns `true`, or `{ no: reason }` to skip the law. */
  applies?: Condition<Params>;
  /** Yields trials, or `{ unknown: reason }` to give up. The first trial that fails ends the law. */
  trials(
    session: LawSession,
    params: Params,
  ): AsyncIterable<PlainTrial | Undecided> | Iterable<PlainTrial | Undecided>;
}

const plainViews = new WeakMap<Message, PlainMessage>();
const originals = new WeakMap<object, Message>();

/** A user's law may always be promised, and must be if it has a required parameter. */
export function lawFromUsers({ name, about, promise, params, applies, trials }: UsersLaw): Law {
  if (typeof about !== 'string' || typeof trials !== 'function')
    throw new SetupError(
      `the law "${name}" is incomplete`,
      'Give defineLaw "about", a text, and "trials", a function.',
    );
  const ownTrials: Trials<never> = async function* (session, given, { messages }) {
    /** The law's own runs that crashed or hung. Each is a trial that fails. */
    const crashes: Trial[] = [];
    const lawSession: LawSession = {
      contract: session.contract,
      seed: session.runner.seed,
      messages: messages.map(plainOf),
      batch: (some) => [...session.setting, { do: 'send', messages: some }, { do: 'close' }] as Plain<Script>,
      async run(script) {
        const run = runOf(session, await session.recall(scriptOf(script)));
        if (badEnding(run))
          crashes.push({
            inputs: run.inputs,
            scripts: (some) => [
              scriptOf(script).map((action) =>
                'messages' in action
                  ? {
                      ...action,
                      messages: action.messages.filter(({ bytes }) =>
                        some.some((each) => each.bytes.equals(bytes)),
                      ),
                    }
                  : action,
              ),
            ],
            judge: () => [],
            keepsValues: true,
          });
        return plainRun(run);
      },
    };
    for await (const trial of trials(lawSession, given))
      yield* [...crashes, 'unknown' in trial ? trial : trialOf(trial)];
    yield* crashes;
  };
  const usual = params?.required?.length ? 'required' : 'optional';
  return defineLaw({ name, about, promise: promise ?? usual, params, applies, trials: ownTrials });
}

function trialOf({ inputs, scripts, judge, keepsValues, ...others }: PlainTrial): Trial {
  const [stray] = Object.keys(others);
  if (stray) throw new Error(`a trial has no key "${stray}"`);
  return {
    inputs: inputs.map(messageOf),
    keepsValues,
    scripts: scripts && (async (some) => (await scripts(some.map(plainOf))).map(scriptOf)),
    async judge(runs, some) {
      const judged = await judge(runs.map(plainRun), some.map(plainOf));
      if (Array.isArray(judged) && judged.every((each) => typeof each?.summary === 'string'))
        return judged.map(({ summary, kind = 'complaint', cause, facts = [], suspects = [] }) => ({
          summary,
          kind,
          cause,
          facts: facts.map(([label, text]) => [String(label), String(text)]),
          suspects: suspects.map(messageOf),
        }));
      if (typeof (judged as Undecided)?.unknown === 'string') return judged as Undecided;
      throw new Error('"judge" must give a list of { summary }, or { unknown: reason }');
    },
  };
}

function plainOf(message: Message): PlainMessage {
  const known = plainViews.get(message);
  if (known) return known;
  const plain = {
    ...copyOf(message),
    value: message.value === undefined ? undefined : toNative(message.value),
  };
  plainViews.set(message, plain);
  originals.set(plain, message);
  return plain;
}

/** A message that the law made or changed is built from its value, or with no value, from its bytes. */
function messageOf(plain: PlainMessage): Message {
  const original = originals.get(plain);
  if (plain?.value === undefined) {
    if (plain?.bytes) return original ?? messageFromBytes(Buffer.from(plain.bytes));
    throw new Error('a message must be written as { value } or { bytes }');
  }
  const isUnchanged =
    original?.value !== undefined && isDeepStrictEqual(toNative(original.value), plain.value);
  return isUnchanged ? original : messageFromValue(fromNative(plain.value));
}

function scriptOf(script: Plain<Script>): Script {
  return script.map((action) =>
    'messages' in action ? { ...action, messages: action.messages.map(messageOf) } : action,
  ) as Script;
}

function plainRun(run: Run): Plain<Run> {
  const plainStored = (each: Stored): object => ({
    ...each,
    record: plainOf(each.record),
    original: toNative(each.original),
  });
  return {
    ...run,
    events: run.events.map((event) =>
      'message' in event ? { ...event, message: plainOf(event.message) } : event,
    ),
    inputs: run.inputs.map(plainOf),
    outputs: run.outputs.map(plainOf),
    outcomes: run.outcomes.map(({ inputs, outputs, stored }) => ({
      inputs: inputs.map(plainOf),
      outputs: outputs.map(plainOf),
      stored: stored.map(plainStored),
    })),
  } as Plain<Run>;
}
