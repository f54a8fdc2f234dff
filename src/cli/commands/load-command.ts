import { type Command, Option } from 'commander';
import { count, each, positive, wholeNumber } from '../option-values.ts';
import { JSON_OUTPUT, MESSAGE_FORMAT, TIMEOUT } from '../run-options.ts';

export function declareLoad(program: Command, stageCommand: string[]): void {
  program
    .command('load')
    .description('measure throughput, latency, memory and backlog, and plan replicas')
    .usage('[options] (STAGE | PIPELINE_FILE | CONTRACT_FILE -- COMMAND...)')
    .argument('<target>')
    .option('--traffic <file>', 'messages to cycle through (default: the examples, or generated ones)')
    .option(
      '--rate <n>',
      'send this many a second, and measure latency (default: find the throughput)',
      positive,
    )
    .option('--duration <duration>', 'how long to send (default: 5s)')
    .addOption(new Option('--messages <n>', 'send this many instead').argParser(count).conflicts('duration'))
    .option('--replicas <stage=n>', 'run copies of a stage that share its work (repeatable)', each)
    .option('--sequence', 'one message at a time through all the stages')
    .option('--target <n>', 'plan replicas for this many messages a second', positive)
    .option('--backlog <n>', 'with --target: also plan to clear this many waiting messages', wholeNumber)
    .option('--stage <contract=stage>', 'measure another implementation of a contract (repeatable)', each)
    .option(...MESSAGE_FORMAT)
    .option('--seed <n>', "for generated messages and the services' answers", wholeNumber)
    .option(...TIMEOUT)
    .option(...JSON_OUTPUT)
    .action(async (target: string, options) => {
      process.exitCode = await (await import('./load.ts')).load(target, stageCommand, options);
    });
}
