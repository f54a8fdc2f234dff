import { join } from 'node:path';
import { fileName, runsFolder, writeRunFile } from '../../contract/files/run-files.ts';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { hasPerson } from '../../contract/person.ts';
import { parseDuration } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import { requireRunnable } from '../../contract/subject.ts';
import { findFiles } from '../../contract/traffic.ts';
import { Runner } from '../../engine/running/runner.ts';
import { DEFAULT_SEED } from '../../gherkin/settings.ts';
import { hideInFault, hideInText } from '../../report/hide-secrets.ts';
import { EXIT_CODES } from '../../report/outcome.ts';
import { progressBar } from '../../report/progress-bar.ts';
import { printable } from '../../report/text.ts';
import { whyUnavailable } from '../../rig/process/build.ts';
import { studyDocument } from '../../tools/load/document.ts';
import type { Load } from '../../tools/load/figures.ts';
import {
  defaultLoadMessages,
  type LoadMessages,
  recordedLoadMessages,
} from '../../tools/load/load-messages.ts';
import { faultsPage, studyPage } from '../../tools/load/page.ts';
import { study } from '../../tools/load/study.ts';
import { faultLines, studyLines } from '../../tools/load/terminal.ts';
import { STDIN } from '../../tools/replay/traffic-blocks.ts';
import { trafficMessages } from '../../tools/replay/traffic-messages.ts';
import { printJson, writeStdout } from '../print-json.ts';
import type { RunOptions } from '../run-options.ts';
import { findTarget } from '../targets.ts';

export interface LoadCommandOptions extends RunOptions {
  traffic?: string;
  rate?: number;
  duration?: string;
  messages?: number;
  replicas?: string[];
  sequence?: boolean;
  target?: number;
  backlog?: number;
}

const DEFAULT_DURATION = '5s';

export async function load(word: string, command: string[], options: LoadCommandOptions): Promise<number> {
  const { seed = DEFAULT_SEED, target, backlog, timeout } = options;
  if (backlog !== undefined && target === undefined)
    throw new SetupError('--backlog needs --target', 'Say how many messages a second keep coming meanwhile.');
  const asked = loadOf(options);
  const {
    root,
    target: { subject },
  } = findTarget(word, command, options);
  if (hasPerson(subject)) throw new SetupError('a person cannot be put under load', 'Measure a program.');
  requireRunnable(subject);
  const missing = whyUnavailable(subject);
  if (missing) throw new SetupError(missing, 'Install it.');
  const runner = new Runner(subject, seed, timeout === undefined ? undefined : parseDuration(timeout));
  const source = await loadMessagesFor(subject, options.traffic, seed);
  const demand = target === undefined ? undefined : { rate: target, backlog: backlog ?? 0 };
  let bar = progressBar(process.stderr);
  let shown = Infinity;
  const onProgress = (sent: number, share: number): void => {
    // A lower count means that a new run has begun. It needs a new bar, to show its own rate.
    if (sent < shown) {
      bar.clear();
      bar = progressBar(process.stderr);
    } else bar.show({ sent, share, failures: 0 });
    shown = sent;
  };
  const result = await study(runner, source, asked, demand, { onProgress })
    .catch((error: Error) => {
      throw Object.assign(error, { message: hideInText(error.message, subject.contract) });
    })
    .finally(() => bar.clear());
  const file = join(runsFolder(root), 'load', `${fileName(subject.name)}.html`);
  if ('faults' in result) {
    const faults = result.faults.map((fault) => hideInFault(fault, subject.contract));
    writeRunFile(root, file, faultsPage(subject.name, faults));
    if (options.json) printJson({ verdict: 'fail', subject: subject.name, faults });
    else writeStdout(faultLines(subject.name, faults).join('\n'));
    return EXIT_CODES.fail;
  }
  const page = writeRunFile(root, file, studyPage(result)) ? displayPath(file) : undefined;
  if (options.json) printJson({ ...studyDocument(result), page });
  else writeStdout([...studyLines(result), ...(page ? [printable(`Plots: ${page}`), ''] : [])].join('\n'));
  return EXIT_CODES[result.verdict];
}

function loadOf({
  rate,
  duration = DEFAULT_DURATION,
  messages,
  sequence,
  replicas = [],
}: LoadCommandOptions): Load {
  const counts = replicas.map((text): [string, number] => {
    const [, name, count] = /^(.+)=(\d+)$/.exec(text) ?? [];
    if (name && count) return [name, Number(count)];
    throw new SetupError(`--replicas ${text} is not a stage and a number`, 'Write it as --replicas paint=4.');
  });
  return {
    rate,
    extent: messages === undefined ? { ms: parseDuration(duration) } : { messages },
    isSequential: sequence,
    replicas: new Map(counts),
  };
}

async function loadMessagesFor(
  { contract }: Subject,
  traffic: string | undefined,
  seed: number,
): Promise<LoadMessages> {
  if (traffic === undefined) return defaultLoadMessages(contract, seed);
  const files = traffic === STDIN ? [STDIN] : findFiles(traffic, [process.cwd()]);
  return recordedLoadMessages(
    contract,
    trafficMessages(files, contract),
    traffic === STDIN ? 'stdin' : traffic,
  );
}
