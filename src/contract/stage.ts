import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Contract, Waiver } from './contract.ts';
import { type DatabaseSettings, readDatabase } from './databases/settings.ts';
import { textsAt } from './files/data-file.ts';
import { type Location, SetupError } from './files/setup-error.ts';
import { readPerson } from './person.ts';
import { ALL_JSON, type Formats, readFormats } from './ports/codecs.ts';
import {
  FIFO,
  FILE,
  type Role,
  readNamedWires,
  readWiring,
  STDIO,
  traitsOf,
  type Wire,
  type Wiring,
} from './ports/wiring.ts';
import { readWaivers } from './promises/waivers.ts';
import { type ResourceUse, readResources } from './resources.ts';
import { readSettingsFile } from './settings-file.ts';

/** Some waits are multiples of a duration, and a Node timer of over 24 days fires at once. */
const LONGEST_DURATION_MS = 3 * 86_400_000;

export type Command = { shell: string } | { module: string } | { person: true } | Contained | Absent;
/** A stage of a pipeline that is known by its contract alone. The text follows its name, and says why. */
type Absent = { absent: string };
/** `run` takes the place of the image's own command. */
export type Contained = ({ image: string } | { dockerfile: string }) & { run?: string };
export type Stream = 'stdout' | 'stderr';

/** One implementation of a contract. `schemas/stage.schema.json` describes each key. */
export interface Stage {
  name: string;
  /** Absent for a command that was given on the command line. */
  file?: string;
  folder: string;
  description?: string;
  contract: Contract;
  /** The laws that this implementation alone is excused from. */
  waivers: Waiver[];
  command: Command;
  build?: string;
  needs: string[];
  env: Record<string, string>;
  resources: Record<string, ResourceUse>;
  database?: DatabaseSettings;
  wiring: Wiring;
  /** The wires of its contract's named inputs and outputs. */
  inputs: ReadonlyMap<string, Wire>;
  outputs: ReadonlyMap<string, Wire>;
  formats: Formats;
  /** The contracts of the stage's pipeline. They give the types of the fields that this stage only passes on. */
  neighbours?: Contract[];
  setup?: string;
  teardown?: string;
  ready?: string;
  /** Two copies of it must never run at once. */
  exclusive?: boolean;
  /** One live process may serve several scenarios and runs, in turn. */
  reuse?: boolean;
  stop: 'eof' | 'signal';
  timeoutMs: number;
  setupTimeoutMs?: number;
}

type Ways = Partial<Record<'run' | 'module' | 'image' | 'dockerfile', string>>;

type AsWritten = Partial<Omit<Stage, 'contract' | 'wiring'> & Record<Role, unknown>> &
  Ways & {
    contract: string;
    person?: true;
    format?: unknown;
    registry?: boolean;
    waive?: unknown;
    timeout?: string | number;
    setupTimeout?: string | number;
  };

const DEFAULTS = {
  needs: [],
  env: {},
  resources: {},
  wiring: STDIO,
  formats: ALL_JSON,
  stop: 'eof',
  timeoutMs: 5000,
} as const;

export function loadStage(file: string, contractNamed: (name: string, at: Location) => Contract): Stage {
  const source = readSettingsFile(file, 'stage');
  const {
    contract,
    run,
    module,
    image,
    dockerfile,
    person,
    format,
    registry,
    timeout,
    setupTimeout,
    input,
    output,
    errors,
    inputs,
    outputs,
    waive,
    ...settings
  } = source.value as unknown as AsWritten;
  const folder = dirname(file);
  const command = person
    ? readPerson(source)
    : readCommand({ run, module, image, dockerfile }, folder, (key) => source.locate([key]));
  const wiring = readWiring(source);
  const usual = stageForCommand(contractNamed(contract, source.locate(['contract'])), command, folder);
  // A job that reads a file may well seek in its other inputs, or read them twice.
  const isFileJob = wiring.input.transport === FILE.transport && settings.stop !== 'signal';
  const namedInputs = readNamedWires(source, 'inputs', [...usual.inputs.keys()], isFileJob ? FILE : FIFO);
  const inlets = [wiring.input, ...namedInputs.values()].flatMap((wire) => traitsOf(wire) ?? []);
  const stop = settings.stop ?? (inlets.some(({ isStream }) => !isStream) ? 'signal' : 'eof');
  const inlet = inlets.find(({ needsConsumer }) => needsConsumer);
  if (stop === 'eof' && inlet) {
    const problem = `the input cannot be there before the stage starts, since ${inlet.title} keeps nothing`;
    throw new SetupError(problem, 'Remove "stop: eof".', source.locate(['stop']));
  }
  return {
    ...usual,
    ...settings,
    wiring,
    inputs: namedInputs,
    outputs: readNamedWires(source, 'outputs', [...usual.outputs.keys()]),
    formats: readFormats(source),
    resources: readResources(source, usual.contract),
    database: readDatabase(source),
    waivers: readWaivers(source, 'laws'),
    stop,
    name: basename(folder),
    file,
    env: textsAt(source, ['env']),
    timeoutMs: timeout === undefined ? DEFAULTS.timeoutMs : parseDuration(String(timeout)),
    setupTimeoutMs: setupTimeout === undefined ? undefined : parseDuration(String(setupTimeout)),
  };
}

function readCommand(ways: Ways, folder: string, at: (key: string) => Location): Command {
  const { run, image } = ways;
  const given = (['module', 'image', 'dockerfile'] as const).filter((key) => ways[key] !== undefined);
  const [way] = given;
  if (way ? given.length > 1 || (way === 'module' && run !== undefined) : run === undefined) {
    const remedy = 'Give one of "run: COMMAND", "module: FILE", "image: NAME" and "dockerfile: FILE".';
    throw new SetupError('a stage needs one way to run', remedy, at(given.at(-1) ?? 'run'));
  }
  if (!way) return { shell: run as string };
  if (image !== undefined) return { image, run };
  const file = resolve(folder, ways[way] as string);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new SetupError(`there is no file ${ways[way]}`, 'The path is relative to the stage file.', at(way));
  return way === 'module' ? { module: file } : { dockerfile: file, run };
}

export function isContained(command: Command): command is Contained {
  return 'image' in command || 'dockerfile' in command;
}

export function stageForCommand(contract: Contract, command: Command, folder: string): Stage {
  const piped = (ports: Contract['outputs']): Stage['outputs'] =>
    new Map([...ports.keys()].map((name) => [name, FIFO]));
  const [inputs, outputs] = [piped(contract.inputs), piped(contract.outputs)];
  return {
    ...DEFAULTS,
    needs: [],
    waivers: [],
    name: contract.name,
    folder,
    contract,
    command,
    inputs,
    outputs,
  };
}

export function wiresOf({ wiring, inputs, outputs }: Stage): Wire[] {
  return [...Object.values(wiring), ...inputs.values(), ...outputs.values()];
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Milliseconds, from `500ms`, `30s`, `2m`, `1h` or a bare number of seconds. */
export function parseDuration(text: string): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)?$/.exec(text) ?? [];
  if (!Number(amount)) throw new SetupError(`"${text}" is not a duration`, 'Write it as 500ms, 30s or 2m.');
  const ms = Number(amount) * (UNIT_MS[unit] as number);
  if (ms <= LONGEST_DURATION_MS) return ms;
  throw new SetupError(`"${text}" is longer than the limit of 3 days`, 'Write a shorter duration.');
}

export function describeCommand(command: Command): string {
  if ('person' in command) return 'a person';
  if ('absent' in command) return 'a contract alone';
  if (!isContained(command)) return 'shell' in command ? command.shell : basename(command.module);
  const container = 'image' in command ? `image ${command.image}` : basename(command.dockerfile);
  return command.run === undefined ? container : `${container}: ${command.run}`;
}

/** The words as a POSIX shell would need them typed. */
export function shellWords(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}
