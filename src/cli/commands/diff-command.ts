import type { Command } from 'commander';
import { JSON_OUTPUT } from '../run-options.ts';

export function declareDiff(program: Command): void {
  program
    .command('diff')
    .description('two schemas or contracts: is all that OLD allows still allowed by NEW?')
    .argument('<old>', "as NEW, or a git revision (NEW's file, as it was then)")
    .argument('<new>', 'FILE, FILE#/pointer, REVISION:FILE, URL#REVISION:FILE or PIPELINE#NAME')
    .option('--backward', 'the default: is all that OLD allows allowed by NEW?')
    .option('--forward', 'the other way: is all that NEW allows allowed by OLD?')
    .option('--full', 'both ways')
    .option('--strict', 'do not assume that nobody was sending a newly described field')
    .option(...JSON_OUTPUT)
    .action(async (old: string, next: string, options) => {
      process.exitCode = (await import('./diff.ts')).diff(old, next, options);
    });
}
