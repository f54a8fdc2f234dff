import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { withoutMargin } from '../core/without-margin.ts';
import { withoutSecrets } from '../io/transports/secrets.ts';
import { COMMAND_HELP } from './command-help.ts';
import { declareDiff } from './commands/diff-command.ts';
import { declareLoad } from './commands/load-command.ts';
import { each, shard, wholeNumber } from './option-values.ts';
import { JSON_OUTPUT, MESSAGE_FORMAT, TIMEOUT } from './run-options.ts';

const { version } = createRequire(import.meta.url)('stagecheck/package.json') as { version: string };

function running(command: Command): Command {
  return command
    .option('--stage <contract=stage>', 'test another implementation of a contract (repeatable)', each)
    .option(
      '--seed <n>',
      'repeat a run (default: 1 for test, replay and --shard, otherwise random)',
      wholeNumber,
    )
    .option(...TIMEOUT)
    .option(
      '-f, --format <name[:file]>',
      'also write junit, html, message or another Cucumber format; with no file, to stdout (repeatable)',
      each,
    )
    .option(...JSON_OUTPUT);
}

/** Commander drops the "--" itself, and we need to know where the stage's command begins. */
export function splitAtDashes(words: string[]): [own: string[], stageCommand: string[]] {
  const split = words.includes('--') ? words.indexOf('--') : words.length;
  return [words.slice(0, split), words.slice(split + 1)];
}

export function commandLine(stageCommand: string[]): Command {
  const program = new Command('stagecheck')
    .description(
      'Contract tests for pipeline stages in any language.\nExit 0: all held. 1: something broke. 2: could not tell.',
    )
    .version(version)
    .showSuggestionAfterError()
    .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) })
    .exitOverride();

  running(program.command('test'))
    .description('run feature suites')
    .argument('[features...]', 'files, folders or file:line (default: features/)')
    .option('-t, --tags <expression>', 'only the scenarios with these tags (repeatable)', each)
    .option('-n, --name <pattern>', 'only the scenarios whose name matches (repeatable)', each)
    .option('-i, --import <glob>', 'more step files (default: those in steps/ and features/)', each)
    .option('--parallel <n>', 'run in this many processes', wholeNumber)
    .option('--shard <index/total>', 'run one share of the scenarios, such as 1/3', shard)
    .addOption(new Option('--isolate').hideHelp()) // Has no effect, but released scripts pass it.
    .option('--fail-fast', 'stop at the first failure')
    .action(async (features: string[], options) => {
      process.exitCode = await (await import('./commands/test.ts')).test(
        [...features, ...stageCommand],
        options,
      );
    });

  running(program.command('check'))
    .description('check every law that applies, with no test code')
    .usage('[options] [STAGE | PIPELINE_FILE | CONTRACT_FILE -- COMMAND...]')
    .argument('[target]', 'default: every stage and pipeline of the project')
    .option(...MESSAGE_FORMAT)
    .option('--law <name>', 'only this law (repeatable)', each)
    .option('--shard <index/total>', 'check one share of the stages and laws, such as 1/3', shard)
    .addOption(
      new Option(
        '--for <duration>',
        'search for this long, such as 10m, and keep what is found as examples',
      ).conflicts('accept'),
    )
    .option('--accept', "record today's findings in accepted-findings.yaml, so that only new ones fail")
    .action(async (target: string | undefined, options) => {
      process.exitCode = await (await import('./commands/check.ts')).check(target, stageCommand, options);
    });

  running(program.command('replay'))
    .description('stream recorded traffic through a stage, and judge every message')
    .usage('[options] (CONTRACT_FILE TRAFFIC... -- COMMAND... | STAGE TRAFFIC... | PIPELINE_FILE TRAFFIC...)')
    .argument('<target>')
    .argument('<traffic...>', 'NDJSON of any size; FILE.gz; or - for stdin')
    .option('--shard <index/total>', 'replay one share of the traffic, such as 1/3', shard)
    .option(...MESSAGE_FORMAT)
    .action(async (target: string, traffic: string[], options) => {
      process.exitCode = await (await import('./commands/replay.ts')).replay(
        target,
        traffic,
        stageCommand,
        options,
      );
    });

  running(program.command('compare'))
    .description('find the smallest message on which two implementations differ')
    .argument('<contract_file>')
    .requiredOption('--old <stage or command>', 'the implementation to match')
    .requiredOption('--new <stage or command>', 'the rewrite')
    .option('--traffic <file>', 'recorded messages to send as well (repeatable)', each)
    .option(...MESSAGE_FORMAT)
    .option('--ignore <pointer>', 'leave this out of the comparison (repeatable)', each)
    .action(async (contract: string, options) => {
      process.exitCode = await (await import('./commands/compare.ts')).compare(contract, options);
    });

  program
    .command('init')
    .description('draft a project from real traffic and a command, or with no arguments set up a small one')
    .usage('[options] [TRAFFIC -- COMMAND... | TRAFFIC STAGE_FILE]')
    .argument('[traffic]', 'a file of real input messages, or - for stdin')
    .argument('[stage-file]', 'how to run the stage, in place of a command')
    .option(...MESSAGE_FORMAT)
    .option('--redact <pointer>', 'a field of personal data, to be replaced by stand-ins (repeatable)', each)
    .option('--name <name>', 'what to call the stage (default: after its program)')
    .option('--allow-calls', 'let the command call out over the network, with invented messages too')
    .option(...TIMEOUT)
    .action(async (traffic: string | undefined, stageFile: string | undefined, options) => {
      const { init } = await import('./commands/init.ts');
      process.exitCode = await init(traffic, stageFile, stageCommand, options);
    });

  program
    .command('docs')
    .description('write each contract, with its scenarios and last results, as a specification')
    .option('--check', 'write nothing, and exit 1 if reports/specs/ is out of date')
    .option('--site <folder>', 'where the HTML site goes (default: reports/runs/site)')
    .action(async (options) => {
      process.exitCode = await (await import('./commands/docs.ts')).docs(options);
    });

  declareDiff(program);
  declareLoad(program, stageCommand);

  program
    .command('pipe')
    .description('put a program that reads and writes lines on any transport')
    .usage('--from URL --to URL [options] -- COMMAND...')
    .requiredOption('--from <url>', 'such as kafka://localhost:9092/posts?group=links, or - for stdin')
    .requiredOption('--to <url>', 'a URL, - for stdout, or reply')
    .option('--errors <url>', 'for its error records, and the messages on which it fails')
    .option(
      '--contract <file>',
      "the program's contract, for the shape of its error records and its promises",
    )
    .option('--batch <n>', 'the most messages for one process', wholeNumber, 500)
    .option('--timeout <duration>', 'how long one batch may take', '10m')
    .option(
      '--accept <status>',
      'another exit status that means success (repeatable)',
      (text, earlier: number[] = []) => [...earlier, wholeNumber(text)],
    )
    .option('--until-empty', 'exit once the queue is empty')
    .option(
      '--bare',
      'drop keys, headers and properties, so that messages that differ in them can share a batch',
    )
    .action(async (options) => {
      process.exitCode = await (await import('./commands/pipe.ts')).pipeCommand(stageCommand, options);
    });

  program
    .command('merge')
    .description('make one report of the shards of a run')
    .argument('<files...>', 'what each shard wrote with --format message:FILE')
    .option('-f, --format <name[:file]>', 'junit, html or message (repeatable)', each)
    .option(...JSON_OUTPUT)
    .action(async (files: string[], options) => {
      process.exitCode = await (await import('./commands/merge.ts')).merge(files, options);
    });

  program
    .command('steps')
    .description('list the steps, with examples')
    .argument('[word]', 'only the steps that mention this')
    .action(async (word: string | undefined) => {
      process.exitCode = (await import('./commands/steps.ts')).listSteps(word);
    });

  for (const command of program.commands)
    command.addHelpText('after', `\n${withoutMargin(COMMAND_HELP[command.name()] ?? '')}`);
  return program;
}
