import { CommanderError } from 'commander';
import { SetupError } from '../contract/files/setup-error.ts';
import { beginActivity } from '../core/activity.ts';
import { withoutSecrets } from '../io/transports/secrets.ts';
import { startHeartbeat } from '../report/heartbeat.ts';
import { printableLines } from '../report/text.ts';
import { beforeExit, leave } from '../rig/platform/exit-hooks.ts';
import { stopResources } from '../rig/resources/live-resource.ts';
import { commandLine, splitAtDashes } from './command-line.ts';
import { cucumberVersion, refuseUnfitCucumber } from './cucumber-version.ts';
import { formatsAmong, refuseBadTargets, reportTargets } from './format-option.ts';
import { printJson, writeStdout } from './print-json.ts';

const NO_VERDICT = 2;

const WITHOUT_CUCUMBER = ['diff', 'load', 'pipe', 'steps'];

const MAY_TAKE_LONG = ['test', 'check', 'compare', 'replay', 'init', 'load', 'diff', 'docs'];

// Most messages are cut from this pool, and a new pool every 8 KB is a tenth of the work on small ones.
Buffer.poolSize = 64 * 1024;

const [ownWords, stageCommand] = splitAtDashes(process.argv);
const program = commandLine(stageCommand).hook('preAction', async (_, command) => {
  if (MAY_TAKE_LONG.includes(command.name())) startHeartbeat();
  beginActivity('command', `running ${command.name()}`);
  if (targets.length > 0) (await import('./report-files.ts')).prepareReportFiles(targets);
  refuseBadTargets(targets, command.opts().json);
  if (!WITHOUT_CUCUMBER.includes(command.name()))
    refuseUnfitCucumber(cucumberVersion(), process.versions.node);
  if (command.name() !== 'steps')
    await (await import('./plugins.ts')).loadPluginsFor(
      command.args,
      command.opts().json || targets.some(({ file }) => !file),
    );
});
// `--format` is parsed separately, so that an error in another option still reaches each report.
const takesFormat = program.commands
  .find((command) => command.name() === ownWords[2])
  ?.options.some(({ long }) => long === '--format');
const targets = reportTargets(takesFormat ? formatsAmong(ownWords) : []);

// The reader has closed the pipe, as `| head` does.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => leave(NO_VERDICT));

// An error in a timer or a stream's listener would end Node with status 1, which blames the stage.
// Cucumber has a listener of its own while a step runs.
process.on('uncaughtException', (error) => {
  if (process.listenerCount('uncaughtException') > 1) return;
  beforeExit(() => reportError(error));
  leave(NO_VERDICT);
});

export const finished: Promise<unknown> = program
  .parseAsync(ownWords)
  .finally(stopResources)
  .catch(async (error: unknown) => {
    const isHelp = error instanceof CommanderError && error.exitCode === 0;
    if (!isHelp) await reportError(error);
    process.exitCode = isHelp ? 0 : NO_VERDICT;
  })
  // A user's step may have left a timer or a socket open.
  .then(() => writeStdout('', () => process.exit()));

async function reportError(error: unknown): Promise<void> {
  const isExpected = error instanceof SetupError || error instanceof CommanderError;
  const { hideInText } = await import('../report/hide-secrets.ts');
  const message = withoutSecrets(
    hideInText(isExpected ? error.message : String((error as Error)?.stack ?? error)),
  );
  if (!(error instanceof CommanderError)) console.error(printableLines(message).join('\n'));
  const json = ownWords.includes('--json');
  if (json) printJson({ verdict: 'error', laws: [], errors: [message] });
  const wanted = targets.filter(({ file }) => file || !json);
  if (wanted.length > 0) await (await import('./reports.ts')).reportSetupError(message, wanted);
}
