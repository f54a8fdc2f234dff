import { SetupError } from '../../contract/files/setup-error.ts';
import { loadContract } from '../../contract/load-contract.ts';
import { parseDuration } from '../../contract/stage.ts';
import { parseEndpoint } from '../../io/transports/endpoint.ts';
import { withoutSecrets } from '../../io/transports/secrets.ts';
import { printableLines } from '../../report/text.ts';
import { pipe } from '../../tools/pipe/pipe.ts';
import { ProgramFailure } from '../../tools/pipe/plumbing.ts';

export interface PipeOptions {
  from: string;
  to: string;
  errors?: string;
  contract?: string;
  batch: number;
  timeout: string;
  accept?: number[];
  untilEmpty?: boolean;
  bare?: boolean;
}

export async function pipeCommand(command: string[], options: PipeOptions): Promise<number> {
  if (process.env.STAGECHECK_NOT_LINES)
    throw new SetupError(
      "pipe carries a message a line, and this stage's format is not cut at line ends",
      "Use the broker's own client in the stage.",
    );
  const { from, to, errors, contract } = options;
  if (command.length === 0)
    throw new SetupError(
      'there is no command to run',
      'End with -- COMMAND. To copy messages, write -- cat.',
    );
  if (options.batch === 0) throw new SetupError('a batch cannot be empty', 'Give --batch a number from 1.');
  try {
    await pipe({
      command,
      accepted: [0, ...(options.accept ?? [])],
      contract: contract === undefined ? undefined : loadContract(contract),
      from: from === '-' ? from : parseEndpoint(from, '--from'),
      to: to === '-' || to === 'reply' ? to : parseEndpoint(to, '--to'),
      errors: errors === undefined ? undefined : parseEndpoint(errors, '--errors'),
      timeoutMs: parseDuration(options.timeout),
      batchSize: options.batch,
      untilEmpty: options.untilEmpty ?? false,
      isBare: options.bare ?? false,
    });
    return 0;
  } catch (error) {
    if (!(error instanceof ProgramFailure)) throw error;
    console.error(printableLines(withoutSecrets(error.message)).join('\n'));
    return 1;
  }
}
