import { type Contract, isControl } from '../contract/contract.ts';
import { withoutDeletions } from '../contract/databases/deletions.ts';
import type { Location } from '../contract/files/setup-error.ts';
import { SetupError } from '../contract/files/setup-error.ts';
import { whyUnsendable } from '../contract/ports/encodings.ts';
import { withoutRepeats } from '../contract/promises/repeats.ts';
import { readTraffic } from '../contract/traffic.ts';
import { isValidInput, validInputs, whyInvalid } from '../contract/validity.ts';
import { counted } from '../core/finding.ts';
import { memo } from '../core/json/memo.ts';
import type { JsonMessage, Message } from '../core/message.ts';
import { personalDataIn } from '../core/redact/personal-data.ts';
import { badLines } from '../generate/corpus/bad-lines.ts';
import { corpusOf } from '../generate/corpus/corpus.ts';
import { type Coverage, coverageOf } from '../generate/corpus/coverage.ts';
import { corpusWith } from '../generate/corpus/dictionary.ts';
import { foundMessages } from '../generate/corpus/found.ts';
import { withTombstones } from '../generate/corpus/tombstones.ts';
import type { Session } from './session.ts';

/** The messages that a law is judged on. */
export interface Traffic {
  valid: JsonMessage[];
  invalid: Message[];
  /** All the messages in order, control messages included. */
  stream?: Message[];
  /** A user's scenario chose the messages and asked for the law, which counts as promising it. */
  isAsked?: boolean;
}

export interface Supply {
  messages: Message[];
  notes?: string[];
  coverage?: Coverage;
  /** Why no message could be supplied, which makes the verdict unknown. */
  lack?: string;
}

/** Where a law's messages come from. It is also a `When` step. */
export interface Source {
  sentence: string;
  about: string;
  supply(session: Session): Supply | Promise<Supply>;
}

const MOST_LISTED = 3;

/** Every law sends the same messages, so their coverage is measured once. */
const coverageFor = memo((contract: Contract) =>
  memo((messages: Message[]) => coverageOf(contract, messages)),
);

/** Runs are cached by the identity of their messages, so every law must get the same objects. */
const generatedFor = memo(({ contract, runner, dictionary, mutants }: Session) => [
  ...withTombstones(contract, corpusWith(contract, runner.seed, dictionary)),
  ...foundMessages(contract),
  ...mutants,
]);

export const EXAMPLES: Source = {
  sentence: "upstream sends the contract's examples",
  about: 'Sends those of the "examples" that fit the input schema.',
  supply: ({ contract }) => ({
    messages: validInputs(contract, contract.examples()),
    notes: notesOnInvalid(contract, contract.examples(), '"examples"'),
  }),
};

export const GENERATED: Source = {
  sentence: 'upstream sends generated messages',
  about: 'Sends valid messages made from the contract: every branch, boundary and hazard.',
  supply: (session) => supplyGenerated(session, generatedFor(session)),
};

export const BAD_LINES: Source = {
  sentence: 'upstream sends bad lines',
  about: 'Sends lines that are not JSON, and messages that break the input schema.',
  supply: ({ contract, runner }) => ({ messages: badLines(contract, runner.seed) }),
};

/** Recorded messages. `files` are those that `pattern` matches. */
export function recordedSource(pattern: string, files: string[], namedAt?: Location): Source {
  const supply = memo((contract: Contract): Supply => {
    const all = files.flatMap((file) => readTraffic(file, contract.input, contract.codecs?.input));
    if (!all[0])
      throw new SetupError(`"${pattern}" holds no message`, 'Record some, one on each line.', namedAt);
    for (const message of all) personalDataIn(contract.redact)?.noteGiven(message, true);
    const messages = all.filter(({ value }) => !whyUnsendable(contract, value));
    if (messages.length === 0)
      throw new SetupError(`no message in "${pattern}" can be sent`, whyInvalid(contract, all[0]), namedAt);
    return { messages, notes: notesOnInvalid(contract, all, `"${pattern}"`) };
  });
  return {
    sentence: `upstream sends the messages in "${pattern.replaceAll('"', '\\"')}"`,
    about: '',
    supply: ({ contract }) => supply(contract),
  };
}

/** For an aggregate, the messages are given event times that fit its windows. */
export async function supplyGenerated(
  { contract, runner }: Session,
  messages: JsonMessage[],
): Promise<Supply> {
  const timed =
    contract.aggregation &&
    (await import('../generate/events/timeline.ts')).onTimeline(contract, runner.seed, messages);
  return {
    messages: timed ?? messages,
    notes: corpusOf(contract, runner.seed).notes,
    coverage: coverageFor(contract)(messages),
  };
}

export function trafficOf(contract: Contract, sent: Message[], stream = sent): Traffic {
  return {
    valid: withoutDeletions(contract, withoutRepeats(contract, validInputs(contract, sent))),
    invalid: sent.filter((message) => isInvalid(contract, message)),
    stream,
  };
}

/** Recorded messages are meant to be valid, so those that are not are named: the fault is theirs, not the stage's. */
export function notesOnInvalid(
  contract: Contract,
  messages: Message[],
  what: string,
  where = what,
): string[] {
  const invalid = messages.filter((message) => isInvalid(contract, message));
  if (invalid.length === 0) return [];
  const lines = invalid
    .slice(0, MOST_LISTED)
    .map((each) => `  ${each.origin ?? where}: ${whyInvalid(contract, each)}`);
  if (invalid.length > MOST_LISTED) lines.push(`  and ${invalid.length - MOST_LISTED} more`);
  const heading = `${invalid.length} of ${counted(messages.length, 'message')} in ${what} ${invalid.length === 1 ? 'breaks' : 'break'} the input schema${contract.legs?.length ? ' or the format' : ''} of "${contract.name}". The stage is not blamed for that.`;
  return [[heading, ...lines].join('\n')];
}

function isInvalid(contract: Contract, message: Message): boolean {
  return !isValidInput(contract, message) && !isControl(contract, message.value);
}
