import { ALL_JSON } from '../../contract/ports/codecs.ts';
import { NO_ENVELOPE } from '../../contract/ports/envelope.ts';
import type { LawName } from '../../contract/promises/names.ts';
import { readsEnvelope } from '../../contract/rules/rule.ts';
import type { Stage } from '../../contract/stage.ts';
import { type Subject, subjectOf } from '../../contract/subject.ts';
import { type Fault, hasRecurred } from '../../core/fault.ts';
import { counted } from '../../core/finding.ts';
import { type JsonMessage, messageFromBytes } from '../../core/message.ts';
import { badEnding } from '../../core/script/history.ts';
import type { Shard } from '../../core/shard.ts';
import { isNull } from '../../core/tombstone.ts';
import type { Verdict } from '../../core/verdict.ts';
import { blocked, unknown } from '../../core/verdict.ts';
import { withoutStoppers } from '../../engine/baseline/stoppers.ts';
import type { Session } from '../../engine/session.ts';
import { FaultSet } from '../../engine/shrinking/fault-set.ts';
import type { Experiment } from '../../engine/shrinking/shrink.ts';
import { checkEnding, QUIT } from '../../judge/checks/ending.ts';
import { checkRules } from '../../judge/checks/rules.ts';
import { identityOf } from '../../judge/pairing/identity.ts';
import type { Rig } from '../../rig/rig.ts';
import { Backlog } from './backlog.ts';
import { announceIfSure, explainGroups } from './explain.ts';
import { FindingsSoFar, judgeOnePass } from './findings-so-far.ts';
import { KeyOrder } from './key-order.ts';
import { Matcher } from './matcher.ts';
import { RefusedLines } from './refused-lines.ts';
import { repeatSieve } from './repeat-sieve.ts';
import { Column, FLAGS, feedOf, type Screened } from './screen.ts';
import { screenedTraffic } from './screened-traffic.ts';
import { trafficName } from './traffic-blocks.ts';

export interface Progress {
  sent: number;
  failures: number;
  /** How much of the traffic has been read, from 0 to 1, where its size is known. */
  share?: number;
}

export interface Replay {
  judged: number;
  judgedByRules?: number;
  received: number;
  /** How many lines were not valid, and so not sent. */
  refused: number;
  /** The first messages, for checks that need another run. Few do, so they are parsed on request. */
  sample(): JsonMessage[];
  hasWritten: boolean;
  faults: Fault[];
  notes: string[];
  /** Why a law has no verdict, unless it has a fault. */
  unjudged?: Partial<Record<LawName, Verdict>>;
}

const MOST_RESTARTS = 5;
const MOST_STRANDED = 5000;
const MOST_LISTED = 3;
const SAMPLE = 100;
export const NO_SHARED_KEY =
  'no two outputs had the same key, and partitions keep no other order\n  Give the contract a "key", and replay traffic in which keys repeat.';
const PASSED_PARTS = ['key', 'header', 'property'];
const UNPAIRED = 'its outputs cannot be tied to their inputs: give the contract an "id" that the stage keeps';

/** Streams a file of traffic through one live stage, and judges every message that is valid. */
export async function replay(
  session: Session,
  file: string,
  onProgress: (progress: Progress) => void,
  part?: Shard,
): Promise<Replay> {
  const run = new ReplayRun(session, file);
  try {
    for await (const [screened, share] of screenedTraffic(file, session.subject, part)) {
      if (!(await run.send(run.repeats.sift(screened)))) break;
      onProgress({ sent: run.sent, failures: run.soFar.count, share });
    }
    return await run.finish();
  } finally {
    await run.stop();
  }
}

class ReplayRun {
  readonly soFar: FindingsSoFar;
  readonly repeats: ReturnType<typeof repeatSieve>;
  sent = 0;
  private received = 0;
  private unjudged = 0;
  private line = 1;
  private restarts = 0;
  private rig?: Rig;
  private readonly refused: RefusedLines;
  private readonly notes: string[] = [];
  private readonly firstLines: Buffer[] = [];
  /** The first tombstones, each after the message that it deletes. */
  private readonly deletions: Buffer[] = [];
  private previous?: Buffer;
  private readonly name: string;
  private readonly backlog: Backlog;
  private readonly matcher: Matcher;
  private readonly keyOrder?: KeyOrder;
  private readonly experiment: Experiment;
  private readonly faultSet: FaultSet;

  constructor(
    private readonly session: Session,
    file: string,
  ) {
    const { contract, subject } = session;
    this.name = trafficName(file);
    this.refused = new RefusedLines(this.name);
    const originOf = (line: number): string => `${this.name}:${line}`;
    const fromItsEnds: Subject = subjectOf({
      ...(subject.stages[0] as Stage),
      // The backlog keeps no keys or headers, so the matcher alone judges those.
      contract: {
        ...contract,
        envelope: NO_ENVELOPE,
        rules: contract.rules.filter((rule) => !readsEnvelope(rule)),
      },
      formats: ALL_JSON,
    });
    this.repeats = repeatSieve(contract);
    this.soFar = new FindingsSoFar(fromItsEnds, contract);
    this.soFar.onFirst = (evidence) => announceIfSure(session, evidence);
    this.backlog = new Backlog(contract, originOf);
    if (contract.orderedByKey && contract.promises.includes('ordered'))
      this.keyOrder = new KeyOrder(contract, this.soFar, originOf);
    this.matcher = new Matcher(contract, this.soFar, this.backlog, originOf, (message) =>
      this.rig?.envelopeFor(message),
    );
    this.experiment = async (messages) => {
      const history = await session.run(messages);
      return {
        history,
        findings: [...judgeOnePass(history, subject), ...checkRules(history, subject).findings],
      };
    };
    this.faultSet = new FaultSet(session, this.experiment);
  }

  /** Gives false once the stage has stopped too often to go on. */
  async send(screened: Screened): Promise<boolean> {
    const { rows, index, lineCount } = screened;
    const feed = feedOf(screened);
    const bytes = feed.lines;
    this.refused.add(screened, this.line);
    for (let row = 0, start = 0; row < rows.length; row += Column.Width) {
      const end = rows[row + Column.End] as number;
      const flags = rows[row + Column.Flags] as number;
      if (!(flags & FLAGS.control)) {
        const message = bytes.subarray(start, end);
        const line = this.line + (rows[row + Column.Line] as number);
        this.matcher.sent(message, line, flags, index, rows[row + Column.Root] as number);
        this.keyOrder?.sent(message, line);
        if (this.session.contract.tombstones?.input) this.noteDeletion(message);
        if (this.sent++ < SAMPLE) this.firstLines.push(Buffer.from(message));
      }
      start = end + 1;
    }
    this.line += lineCount;
    if (rows.length === 0) return true;
    this.rig ??= await this.start();
    await this.rig.perform(feed);
    if (!this.rig.hasStopped) return true;
    await this.end(true);
    if (++this.restarts <= MOST_RESTARTS) return true;
    this.notes.push(
      `The stage stopped ${this.restarts} times, so the replay ended at line ${this.line - 1} of ${this.name}.`,
    );
    return false;
  }

  async finish(): Promise<Replay> {
    await this.end(false);
    for await (const events of this.backlog.parts()) {
      this.soFar.judge(events, undefined, true);
      this.soFar.judgeRulesOn(events);
    }
    const { soFar, faultSet, experiment } = this;
    let parsed: JsonMessage[] | undefined;
    const sample = (): JsonMessage[] =>
      (parsed ??= this.firstLines.map((bytes) => messageFromBytes(bytes, this.name) as JsonMessage));
    // The pass sees no keys, and a tombstone has nothing else, so some are sent again in a run that does.
    const deletions = this.deletions.map((bytes) => messageFromBytes(bytes, this.name));
    if (deletions.length > 0) await faultSet.addAll(deletions, await experiment(deletions));
    const found = await explainGroups(soFar, faultSet, experiment, sample, this.restarts > 0);
    // With no id, damage can make one output look like another's. Its order then counts only if it shows again.
    const mayBeMispaired =
      !identityOf(this.session.contract).isIdFixed && found.some(({ law }) => law === 'passthrough');
    const restsOnPairing = ({ law, kind }: Fault): boolean =>
      law === 'ordered' || (law === 'passthrough' && PASSED_PARTS.includes(kind));
    const faults = found.filter((fault) => !mayBeMispaired || !restsOnPairing(fault) || hasRecurred(fault));
    const isOrderHidden = faults.length < found.length || 2 * soFar.totals.unpaired > this.received;
    this.notes.push(...this.refused.notes(), ...this.repeats.notes());
    if (this.unjudged > 0)
      this.notes.push(
        `${counted(this.unjudged, 'message')} could not be judged, since the stage stopped on or before them.`,
      );
    return {
      judged: this.sent - this.unjudged,
      judgedByRules: soFar.judgedByRules,
      received: this.received,
      refused: this.refused.count,
      sample,
      hasWritten: this.soFar.hasWritten,
      faults,
      notes: this.notes,
      unjudged: {
        'no-loss': soFar.totals.mayHideLoss ? blocked(['passthrough'], UNPAIRED) : undefined,
        ordered: isOrderHidden
          ? blocked(['passthrough'], UNPAIRED)
          : this.keyOrder?.hasCompared === false
            ? unknown(NO_SHARED_KEY)
            : undefined,
      },
    };
  }

  async stop(): Promise<void> {
    await this.rig?.stop();
  }

  private noteDeletion(bytes: Buffer): void {
    if (this.deletions.length < SAMPLE && isNull({ bytes }))
      this.deletions.push(...[this.previous ?? [], bytes].flat().map((each) => Buffer.from(each)));
    this.previous = isNull({ bytes }) ? undefined : bytes;
  }

  private async start(): Promise<Rig> {
    const last = this.session.subject.stages.length - 1;
    const rig = await this.session.runner.openRig(0, 'full', {
      output: (bytes, stage, envelope) => {
        if (stage !== last) return;
        this.received++;
        this.matcher.received(bytes, envelope);
        this.keyOrder?.received(bytes, envelope?.key);
      },
      stored: (event) => this.backlog.addRecord(event),
    });
    for (const action of this.session.setting) await rig.perform(action);
    return rig;
  }

  /** Closes one run. After a stop, unanswered messages are rerun, so that only those that stop the stage go unjudged. */
  private async end(hasStopped: boolean): Promise<void> {
    const { rig, session } = this;
    if (!rig) return;
    await rig.perform({ do: 'close' });
    await rig.stop();
    const { history } = rig;
    this.notes.push(...history.caveats);
    if (this.received === 0) await session.runner.diagnose(history);
    else session.runner.hasAnswered = true;
    const isCutShort = hasStopped || badEnding(history) !== undefined;
    const stranded = this.matcher.finish(isCutShort) as JsonMessage[];
    this.rig = undefined;
    if (!isCutShort) return;
    if (!hasStopped) this.restarts++;
    const known = this.faultSet.faults.length;
    const batch = stranded.slice(0, MOST_STRANDED);
    const hasHung = badEnding(history)?.type === 'halted';
    const through = await session.hurriedIf(hasHung, () => withoutStoppers(session, batch, this.faultSet));
    this.unjudged += stranded.length - through.length;
    // `withoutStoppers` also sets aside a message that was merely lost just before the stop, so try each one alone.
    const passed = new Set(through);
    for (const message of hasHung ? [] : batch.filter((each) => !passed.has(each)).slice(0, MOST_LISTED))
      await this.faultSet.addAll([message], await this.experiment([message]));
    // Report a hang with the original run's full wait, and not the rerun's shorter one.
    for (const fault of this.faultSet.faults.slice(known))
      if (fault.kind === 'hang' || fault.kind === 'endless')
        fault.summary = checkEnding(history, session.subject)[0]?.summary ?? fault.summary;
    const again = await session.hurriedIf(hasHung, () => session.run(through));
    this.soFar.judge(
      again.events
        .filter(({ type }) => type !== 'exited' && type !== 'halted' && type !== 'relayed')
        .map((event) => ({ ...event, stage: 0 })),
    );
    this.received += again.events.filter(({ type }) => type === 'received').length;
    if (through.length < batch.length || this.faultSet.faults.length > known) return;
    // No single message stops the stage, so the length of the run did.
    const [finding = QUIT] = checkEnding(history, session.subject);
    await this.faultSet.add({
      messages: batch.slice(0, 1),
      finding: { ...finding, facts: [['after', counted(this.sent - stranded.length, 'message')]] },
      history,
    });
  }
}
