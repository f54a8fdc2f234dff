import { SetupError } from '../contract/files/setup-error.ts';
import { PERSON } from '../contract/person.ts';
import type { Swaps } from '../contract/project.ts';
import type { Shard } from '../core/shard.ts';

/** The options that every command that runs features has. */
export interface RunOptions {
  stage?: string[];
  seed?: number;
  timeout?: string;
  format?: string[];
  messageFormat?: string;
  json?: boolean;
  shard?: Shard;
}

export const JSON_OUTPUT = ['--json', 'print one JSON document, and nothing else, on stdout'] as const;
export const TIMEOUT = [
  '--timeout <duration>',
  'how long a stage may make no progress, such as 30s',
] as const;
export const MESSAGE_FORMAT = [
  '--message-format <format>',
  'what COMMAND reads and writes: a format such as json, csv, text or avro; or INPUT,OUTPUT, as in text,json',
] as const;

export function parseSwaps(swaps: string[] = []): Swaps {
  return Object.fromEntries(
    swaps.map((swap) => {
      const [, contract, stage] = /^([^=]+)=(.+)$/.exec(swap) ?? [];
      if (contract && stage) return [contract, stage];
      throw new SetupError(
        `--stage ${swap} does not say which contract`,
        'Write --stage CONTRACT=STAGE, as in links=links-go.',
      );
    }),
  );
}

/** The options that a command which repeats a failure must have too. */
export function sharedWords({ stage = [], timeout, messageFormat }: RunOptions, seed: number): string[] {
  return [
    ...stage.flatMap((swap) => ['--stage', swap]),
    ...(timeout ? ['--timeout', timeout] : []),
    ...(messageFormat ? ['--message-format', messageFormat] : []),
    '--seed',
    String(seed),
  ];
}

/** Whether a person plays a stage. Such results say nothing about the real stage, so they are not saved. */
export function asksPerson({ stage }: RunOptions): boolean {
  return Object.values(parseSwaps(stage)).includes(PERSON);
}
