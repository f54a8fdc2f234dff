import { setTimeout as sleep } from 'node:timers/promises';
import type { Contract } from '../../contract/contract.ts';
import { isGzip, isWideText, notUtf8 } from '../../contract/files/read.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { traitsOf } from '../../contract/ports/wiring.ts';
import { withoutLineEnd } from '../../core/json/body.ts';
import { withoutMarks } from '../../core/json/lines.ts';
import { connect } from '../../io/transports/connect.ts';
import type { Endpoint } from '../../io/transports/endpoint.ts';
import type { Channel, Traits } from '../../io/transports/transport.ts';
import { beforeExit } from '../../rig/platform/exit-hooks.ts';
import { pipeAcknowledging } from './acknowledging.ts';
import { failureSignal } from './failure-signal.ts';
import { metadataFrom } from './metadata.ts';
import { Outbox } from './outbox.ts';
import type { Input, Plumbing } from './plumbing.ts';
import type { ProgramSpec } from './program.ts';
import { type End, standardStreams } from './standard-streams.ts';
import { pipeStreaming } from './streaming.ts';

interface PipeJob extends ProgramSpec {
  from: Endpoint | '-';
  to: Endpoint | '-' | 'reply';
  errors?: Endpoint;
  batchSize: number;
  untilEmpty: boolean;
  isBare: boolean;
}

const ASK_EVERY_MS = 50;
const STANDARD: Traits = { title: 'a standard stream', isStream: true };

/** Runs until its source ends, or until a signal. */
export async function pipe(job: PipeJob): Promise<void> {
  const source = traitsOfEnd(job.from);
  const isAcknowledging = Boolean(source.acknowledges || source.replies);
  if (job.to === 'reply' && !source.replies)
    throw new SetupError(`${source.title} has no replies`, 'Give --to a URL, or - for stdout.');
  if (isAcknowledging && job.contract) refuseState(job.contract);

  const { failed, fail } = failureSignal();
  failed.catch(() => {});
  const opened = new Set<End>();
  const open = async (end: Endpoint | '-', standard: NodeJS.WriteStream = process.stdout): Promise<End> => {
    const channel = end === '-' ? standardStreams(standard) : await connect(end, fail);
    opened.add(channel);
    return channel;
  };
  async function openOutbox(end: Endpoint | '-', standard?: NodeJS.WriteStream): Promise<Outbox> {
    const traits = traitsOfEnd(end);
    let sink: End;
    async function openSink(): Promise<End> {
      // A refusal may have ended the last connection.
      if (opened.delete(sink)) await sink.close().catch(() => {});
      sink = await open(end, standard);
      // `facts()` opens the publisher's socket, so that subscribers can connect before the first message.
      if (traits.joinsSlowly) await (sink as Channel).facts();
      return traits.broker && traits.needsConsumer ? awaitingSubscriber(sink as Channel) : sink;
    }
    return new Outbox(traits, await openSink(), openSink);
  }
  let arrived: Input[] = [];
  let [isStopping, isDrained] = [false, false];
  let wake: () => void = () => {};

  async function run(): Promise<void> {
    const plumbing: Plumbing = {
      spec: job,
      source,
      to: job.to === 'reply' ? undefined : await openOutbox(job.to),
      errors: await openOutbox(job.errors ?? '-', process.stderr),
      hasErrorStore: job.errors !== undefined,
      isStopping: () => isStopping,
      async next() {
        while (arrived.length === 0 && !isStopping && !isDrained)
          await new Promise<void>((resolve) => (wake = () => setImmediate(resolve)));
        const all = isStopping && isAcknowledging ? [] : arrived;
        arrived = [];
        return all;
      },
    };
    const from = await open(job.from);
    let isFirst = true;
    await from.receive((delivery) => {
      const { bytes } = delivery;
      if (isFirst && source.isStream && bytes) {
        const why = whyNotLines(bytes, job.from === '-' ? 'stdin' : job.from.name);
        if (why) {
          isStopping = true;
          fail(why);
        }
      }
      isFirst = false;
      if (isStopping) return;
      const line = bytes ? withoutLineEnd(source.isStream ? withoutMarks(bytes) : bytes) : undefined;
      const metadata = job.isBare ? {} : metadataFrom(delivery, source);
      if (arrived.push({ delivery, line, metadata }) === 1) wake();
    }, 2 * job.batchSize);
    if (source.isStream || job.untilEmpty) {
      from.drain().then(() => {
        isDrained = true;
        wake();
      }, fail);
    }
    await (isAcknowledging || !plumbing.to
      ? pipeAcknowledging(plumbing, job.batchSize)
      : pipeStreaming(plumbing, plumbing.to));
  }

  const done = Promise.race([failed, run()]).finally(() =>
    Promise.all([...opened].map((end) => end.close().catch(fail))),
  );
  const forget = beforeExit(() => {
    isStopping = true;
    wake();
    return done;
  });
  await done.finally(forget);
}

function traitsOfEnd(end: Endpoint | '-'): Traits {
  return end === '-' ? STANDARD : (traitsOf(end) as Traits);
}

/** Detects gzip and UTF-16 input, which would reach the destination as rubbish if split into lines. */
function whyNotLines(first: Buffer, file: string): SetupError | undefined {
  if (isGzip(first))
    return new SetupError('this file is gzipped', 'Write: zcat FILE | stagecheck pipe --from - …', { file });
  return isWideText(first) ? notUtf8(file) : undefined;
}

/** Makes each send wait for a subscriber, since a message published to nobody is lost. */
function awaitingSubscriber(channel: Channel): End {
  return {
    ...channel,
    async send(messages) {
      while (!(await channel.facts()).consumers) await sleep(ASK_EVERY_MS);
      await channel.send(messages);
    },
  };
}

/** Refuses a stateful program that would be restarted for each batch, and so lose its state. */
function refuseState({ kind, stateful, promises, name }: Contract): void {
  if (kind !== 'aggregate' && (!stateful || (kind === 'map' && promises.includes('streaming')))) return;
  const problem = `"${name}" keeps state, and only its exit could show that a message is safe to acknowledge`;
  throw new SetupError(problem, 'Give it a client of the broker, or pipe it from a file.');
}
