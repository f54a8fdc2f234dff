import { existsSync, lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { globSync } from 'tinyglobby';
import { textAt } from '../../contract/files/data-file.ts';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { readBytes } from '../../contract/files/read.ts';
import { fileName } from '../../contract/files/run-files.ts';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { parseFormats, readFormats } from '../../contract/ports/codecs.ts';
import { findProjectRoot, Project } from '../../contract/project.ts';
import { readSettingsFile } from '../../contract/settings-file.ts';
import { parseDuration } from '../../contract/stage.ts';
import { counted } from '../../core/finding.ts';
import { parsePointer } from '../../core/json/pointer.ts';
import { personalDataIn } from '../../core/redact/personal-data.ts';
import { type FormatChoice, JSON_FORMAT } from '../../io/formats/catalogue.ts';
import { keepSecretsAmong } from '../../io/transports/secrets.ts';
import { indent, printableLines } from '../../report/text.ts';
import { watchForExit } from '../../rig/platform/exit-hooks.ts';
import type { Implementation } from '../../tools/init/draft.ts';
import { EDITOR_SETTINGS_FILE, forEditors } from '../../tools/init/editor-files.ts';
import { confinableCommand, forbidCalls } from '../../tools/init/forbid-calls.ts';
import { infer } from '../../tools/init/infer.ts';
import { formatOfTraffic, readRecorded } from '../../tools/init/infer-formats.ts';
import { projectFiles } from '../../tools/init/project-files.ts';
import { withStandIns } from '../../tools/init/with-stand-ins.ts';
import { STDIN } from '../../tools/replay/traffic-blocks.ts';
import { ASSIGNMENT, withSecretsInVariables } from '../command-secrets.ts';
import { check } from './check.ts';

export interface InitOptions {
  name?: string;
  timeout?: string;
  redact?: string[];
  allowCalls?: boolean;
  messageFormat?: string;
}

/** The stage to draft a contract for. */
interface Candidate {
  name: string;
  /** How a feature and a command line name the stage. */
  word: string;
  implementation: Implementation;
  /** Unknown for a command without `--message-format`. */
  inputFormat?: FormatChoice;
  /** The credentials that were moved from the command to the environment. */
  variables: string[];
  forbidCalls(): Promise<() => void>;
}

export async function init(
  traffic: string | undefined,
  stageFile: string | undefined,
  command: string[],
  options: InitOptions,
): Promise<number> {
  if (traffic === undefined && command.length === 0) return scaffold();
  if (traffic === undefined || (stageFile === undefined) === (command.length === 0)) {
    throw new SetupError(
      'a draft needs both traffic and a command, or traffic and a stage file',
      'Write: stagecheck init TRAFFIC -- COMMAND, or stagecheck init TRAFFIC STAGE_FILE',
    );
  }
  const candidate =
    stageFile === undefined ? fromCommand(command, options) : fromStageFile(stageFile, options);
  const { name, word, implementation, inputFormat, variables } = candidate;
  refuseToOverwrite([`contracts/${name}.contract.yaml`, `features/${name}.feature`]);
  const { redact = [] } = options;
  // Register the redacted fields before reading messages, since a parse error quotes the message.
  personalDataIn(redact.map(parsePointer));
  const [bytes, file] =
    traffic === STDIN ? [await buffer(process.stdin), 'stdin'] : [readBytes(traffic), traffic];
  const trafficFormat = inputFormat ? undefined : formatOfTraffic(bytes, file);
  const messages = readRecorded(bytes, file, inputFormat ?? trafficFormat ?? JSON_FORMAT);
  if (messages.length === 0)
    throw new SetupError('this file holds no message', 'Record some, one on each line.', { file: traffic });

  const timeoutMs = options.timeout === undefined ? undefined : parseDuration(options.timeout);
  const refuseCalls = options.allowCalls ? () => {} : await candidate.forbidCalls();

  console.log(`Learning from ${counted(messages.length, 'message')}:`);
  // A blocked call may be why an experiment failed, so its error takes the place of any other.
  const inference = await infer(
    { name, implementation, timeoutMs, redact, trafficFormat },
    withStandIns(messages, redact),
    (step) => {
      refuseCalls();
      console.log(`  ${step}`);
    },
  ).finally(refuseCalls);
  const files = projectFiles(inference, word);
  write(files);
  if (variables.length > 0)
    console.log(
      `\nstages/${name}/stage.yaml takes its credentials from the environment. Before you run it again, set ${variables.join(', ')}.`,
    );
  console.log(
    ['', ...indent(printableLines(String(files[`contracts/${name}.contract.yaml`])).slice(2))].join('\n'),
  );
  console.log('Now checking the stage against this draft.\n');
  return check(word, [], { timeout: options.timeout }).finally(refuseCalls);
}

function fromCommand(words: string[], options: InitOptions): Candidate {
  const name = validName(options.name ?? nameOf(words));
  refuseToOverwrite([`contracts/${name}.contract.yaml`, `stages/${name}/stage.yaml`]);
  const formats = options.messageFormat === undefined ? undefined : parseFormats(options.messageFormat);
  const { command, variables } = withSecretsInVariables(words, name, process.env);
  Object.assign(process.env, variables);
  keepSecretsAmong(variables);
  return {
    name,
    word: name,
    implementation: { command, formats },
    inputFormat: formats?.input,
    variables: Object.keys(variables),
    forbidCalls: () => forbidCalls(command),
  };
}

function fromStageFile(path: string, options: InitOptions): Candidate {
  if (options.name !== undefined || options.messageFormat !== undefined)
    throw new SetupError(
      '--name and --message-format are for a command after "--"',
      'In a stage file, write "contract: …" and "format: …".',
    );
  const file = resolve(
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, 'stage.yaml') : path,
  );
  const source = readSettingsFile(file, 'stage');
  const root = findProjectRoot(dirname(file)) ?? process.cwd();
  if (root !== process.cwd())
    throw new SetupError('the stage file belongs to another project', `Run init in ${displayPath(root)}.`, {
      file,
    });
  return {
    name: validName(textAt(source, ['contract']) ?? ''),
    word: new Project(root).files('stage').includes(file) ? basename(dirname(file)) : displayPath(file),
    implementation: { file },
    inputFormat: readFormats(source).input,
    variables: [],
    forbidCalls: () => forbidCalls(confinableCommand(source)),
  };
}

function validName(name: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(name)) return name;
  throw new SetupError(`"${name}" cannot be the name of a stage`, 'Use letters, digits, "-" and "_".');
}

function scaffold(): number {
  const cwd = join(PACKAGE_ROOT, 'templates', 'starter');
  write(
    Object.fromEntries(
      globSync('**', { cwd })
        .sort()
        .map((path) => [path, readFileSync(join(cwd, path))]),
    ),
  );
  console.log('\nNow run "npx stagecheck test" for the features, and "npx stagecheck check" for the laws.');
  return 0;
}

/** Names the stage after the script that the command runs, or else after the program. */
function nameOf(command: string[]): string {
  const program = command.find((each) => each !== 'env' && !ASSIGNMENT.test(each)) ?? 'stage';
  const word = command.findLast((each) => existsSync(each) && !/\.(nd)?json$/.test(each)) ?? program;
  return fileName(basename(word, extname(word)));
}

function refuseToOverwrite(paths: string[]): void {
  const taken = paths.flatMap((path) => obstacleTo(path) ?? [])[0];
  if (taken)
    throw new SetupError(
      `${taken} is there already, and nothing was written`,
      'Move it away, choose another --name, or work in an empty folder.',
    );
}

/** What prevents creating `path`: an existing file or dangling link there, or a file in place of a parent folder. */
function obstacleTo(path: string, isFolder = false): string | undefined {
  if (path === '.') return undefined;
  const above = obstacleTo(dirname(path), true);
  if (above || !lstatSync(path, { throwIfNoEntry: false })) return above;
  return isFolder && statSync(path, { throwIfNoEntry: false })?.isDirectory() ? undefined : path;
}

function write(project: Record<string, string | Buffer>): void {
  const files = forEditors(project, process.cwd());
  refuseToOverwrite(Object.keys(files));
  watchForExit();
  console.log('\nWrote:');
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { flag: 'wx' });
    console.log(`  ${path}`);
  }
  if (!(EDITOR_SETTINGS_FILE in files))
    console.log(`\nTo have an editor complete the steps, see ${join(PACKAGE_ROOT, 'docs/platforms.md')}.`);
}
