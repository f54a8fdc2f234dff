import { existsSync, lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { globSync } from 'tinyglobby';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { fileName } from '../../contract/files/run-files.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { parseDuration } from '../../contract/stage.ts';
import { readTraffic, trafficIn } from '../../contract/traffic.ts';
import { counted } from '../../core/finding.ts';
import { parsePointer } from '../../core/json/pointer.ts';
import { personalDataIn } from '../../core/redact/personal-data.ts';
import { keepSecretsAmong } from '../../io/transports/secrets.ts';
import { indent, printableLines } from '../../report/text.ts';
import { watchForExit } from '../../rig/platform/exit-hooks.ts';
import { EDITOR_SETTINGS_FILE, forEditors } from '../../tools/init/editor-files.ts';
import { forbidCalls } from '../../tools/init/forbid-calls.ts';
import { infer } from '../../tools/init/infer.ts';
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
}

export async function init(
  traffic: string | undefined,
  command: string[],
  options: InitOptions,
): Promise<number> {
  if (traffic === undefined && command.length === 0) return scaffold();
  if (traffic === undefined || command.length === 0) {
    throw new SetupError(
      'a draft needs both traffic and a command',
      'Write: stagecheck init TRAFFIC -- COMMAND',
    );
  }
  const name = options.name ?? nameOf(command);
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(name))
    throw new SetupError(`"${name}" cannot be the name of a stage`, 'Use letters, digits, "-" and "_".');
  refuseToOverwrite([`contracts/${name}.contract.yaml`, `stages/${name}/stage.yaml`]);
  const { redact = [] } = options;
  // Register the redacted fields before reading messages, since a parse error quotes the message.
  personalDataIn(redact.map(parsePointer));
  const messages =
    traffic === STDIN ? trafficIn(await buffer(process.stdin), 'stdin', false) : readTraffic(traffic, false);
  if (messages.length === 0)
    throw new SetupError('this file holds no message', 'Record some, one JSON value on each line.', {
      file: traffic,
    });

  const timeoutMs = options.timeout === undefined ? undefined : parseDuration(options.timeout);
  const { command: run, variables } = withSecretsInVariables(command, name, process.env);
  Object.assign(process.env, variables);
  keepSecretsAmong(variables);
  const refuseCalls = options.allowCalls ? () => {} : await forbidCalls(run);

  console.log(`Learning from ${counted(messages.length, 'message')}:`);
  // A blocked call may be why an experiment failed, so its error takes the place of any other.
  const inference = await infer(
    { name, command: run, timeoutMs, redact },
    withStandIns(messages, redact),
    (step) => {
      refuseCalls();
      console.log(`  ${step}`);
    },
  ).finally(refuseCalls);
  const files = projectFiles(inference);
  write(files);
  if (Object.keys(variables).length > 0)
    console.log(
      `\nstages/${name}/stage.yaml takes its credentials from the environment. Before you run it again, set ${Object.keys(variables).join(', ')}.`,
    );
  console.log(
    ['', ...indent(printableLines(String(files[`contracts/${name}.contract.yaml`])).slice(2))].join('\n'),
  );
  console.log('Damage is never drafted as intended, so the check reports any that there is.\n');
  return check(name, [], {}).finally(refuseCalls);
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
    console.log(`\nTo have an editor complete the steps, see ${join(PACKAGE_ROOT, 'docs/editors.md')}.`);
}
