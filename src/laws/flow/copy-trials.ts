import { traitsOf } from '../../contract/ports/wiring.ts';
import { redeliveryMs } from '../../contract/promises/recovery.ts';
import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import type { Action, Awaited, Script } from '../../core/script/script.ts';
import { send } from '../../core/script/script.ts';
import { checkRecovery, checkRepeats, type Disruption } from '../../judge/checks/flow/recovery.ts';
import { countOutputsOf, wereKeptWaiting } from '../../judge/checks/flow/sharing.ts';
import type { Tally } from '../../judge/checks/flow/tally.ts';
import type { DisturbedRuns, DisturbedTrial } from './disturbed-runs.ts';
import { ACKNOWLEDGES_EARLY } from './kill-trials.ts';

const CAUSES = {
  race: 'Copies do not take messages from one another in one step: each has a group of its own, or reads first and removes later.',
  theft:
    'A copy that starts takes back what others are still working on, or a partition changes hands before its offsets are committed.',
};
/** Members hear of a rebalance at their next heartbeat, by default within 3 s. */
const REBALANCE_MS = 10_000;
const BRIEF_WAIT_MS = 50;

/** The scripts in which copies share one input. */
export class CopyTrials {
  /** A repeat was excused, since the script kept a message waiting long enough for the broker to redeliver it. */
  wasLenient = false;
  readonly partitions: number | undefined;

  constructor(
    private readonly trials: DisturbedRuns,
    private readonly copies: number,
  ) {
    this.partitions = traitsOf(trials.stage.wiring.input)?.partitions;
  }

  /** Enough messages that each partition gets one, and that frozen copies cannot take them all. */
  get roundSize(): number {
    return Math.max(3 * this.copies, this.partitions ?? 0);
  }

  /** Enough for one round. */
  get few(): Message[] {
    return this.trials.pool.slice(0, this.roundSize);
  }

  /** Enough for each copy to have a round, if the pool has so many. */
  get many(): Message[] {
    return this.trials.pool.slice(0, this.copies * this.roundSize);
  }

  readonly together: DisturbedTrial = (messages, usual) => {
    const busy = this.whileHeld(usual, [
      send(messages),
      ...this.awaitCalls(Math.min(this.copies, messages.length)),
    ]);
    return this.judged(
      [...this.assemble(false), ...busy],
      `With ${this.copies} copies`,
      CAUSES.race,
      messages,
    );
  };

  /** Each copy in turn is the only one awake, and is sent messages until something comes out. */
  slow(isPatient: boolean): DisturbedTrial {
    return (messages, usual) => {
      const numbers = Array.from({ length: this.copies }, (_, index) => index + 1);
      const rounds = inParts(messages, this.copies);
      const script = rounds.flatMap((round, index): Action[] => {
        const others = numbers.filter((copy) => copy !== index + 1);
        const count = this.countOutputsOf(rounds.slice(0, index).flat(), usual);
        // A frozen copy may have asked for a batch, and gets all of the next part.
        const parts = inParts(round, this.copies).flatMap((part) => [
          send(part),
          awaiting({ of: 'received', count: count + 1 }, BRIEF_WAIT_MS),
        ]);
        return [
          awaiting({ of: 'received', count }, this.timeoutMs),
          ...others.map((copy): Action => ({ do: 'signal', signal: 'SIGSTOP', copy })),
          ...parts,
          ...(round.length < this.roundSize
            ? []
            : [awaiting({ of: 'received', count: count + 1 }, isPatient ? this.timeoutMs : this.startMs)]),
          ...others.map((copy): Action => ({ do: 'signal', signal: 'SIGCONT', copy })),
        ];
      });
      return this.judged(
        [...this.assemble(isPatient), ...script],
        'With one copy frozen at a time',
        CAUSES.race,
        messages,
      );
    };
  }

  readonly joins: DisturbedTrial = (messages, usual) =>
    this.judged(
      [
        ...this.whileHeld(usual, this.joinWhileBusy(messages, usual)),
        ...this.rebalance(),
        send(messages.slice(1)),
      ],
      'When a second copy joined',
      CAUSES.theft,
      messages,
    );

  /** Copy 1 has the first message in hand, so the death of copy 2 must not repeat it. */
  dies(copy: 1 | 2): DisturbedTrial {
    return (messages, usual) => {
      const first = messages.slice(0, 1);
      const count = Math.min(this.countOutputsOf(first, usual) + 2, this.countOutputsOf(messages, usual));
      const kill: Action[] = [
        send(messages.slice(1)),
        ...(this.calls(usual)
          ? this.awaitCalls(Math.min(copy, messages.length), this.timeoutMs)
          : [awaiting({ of: 'received', count }, this.timeoutMs)]),
        { do: 'signal', signal: 'SIGKILL', copy },
        { do: 'restart', copy },
      ];
      const join = this.joinWhileBusy(messages, usual);
      const script = this.partitions
        ? [...this.whileHeld(usual, join), ...this.rebalance(), ...this.whileHeld(usual, kill)]
        : this.whileHeld(usual, [...join, ...kill]);
      return this.judged(
        script,
        'When one of two copies was killed and restarted',
        CAUSES.theft,
        copy === 2 ? first : [],
      );
    };
  }

  private get timeoutMs(): number {
    return this.trials.stage.timeoutMs;
  }

  /** How long to give a copy to start, where nothing may show that it has. */
  private get startMs(): number {
    return Math.min(this.timeoutMs, 300 + 2 * this.trials.startMs);
  }

  private assemble(isPatient: boolean): Action[] {
    const joined = awaiting(
      { of: 'consumers', count: this.copies },
      isPatient ? this.timeoutMs : this.startMs,
    );
    return [
      { do: 'copies', count: this.copies },
      ...(this.partitions ? this.rebalance(this.copies) : [joined]),
      ...(isPatient ? [{ do: 'pause', ms: this.startMs } as const] : []),
    ];
  }

  private rebalance(count = 2): Action[] {
    return this.partitions ? [awaiting({ of: 'consumers', count }, this.timeoutMs + REBALANCE_MS)] : [];
  }

  /** A second copy starts while the first has a message in hand, and has time to take it away. */
  private joinWhileBusy(messages: Message[], usual: History): Action[] {
    const first = messages.slice(0, 1);
    const { probe } = this.trials;
    if (!probe || !this.calls(usual))
      return [
        send(first),
        awaiting({ of: 'received', count: 1 }, this.timeoutMs),
        { do: 'start' },
        awaiting({ of: 'consumers', count: 2 }, this.startMs),
      ];
    const called: Awaited = { of: 'requested', service: probe.service, except: probe.startUp, count: 1 };
    return [send(first), awaiting(called, this.timeoutMs), { do: 'start' }, ...this.awaitCalls(2)];
  }

  private calls(usual: History): boolean {
    return Boolean(this.trials.probe?.callsIn(usual).length);
  }

  private whileHeld(usual: History, actions: Action[]): Action[] {
    const { probe } = this.trials;
    if (!probe || !this.calls(usual)) return actions;
    return [
      { do: 'hold', service: probe.service, except: probe.startUp },
      ...actions,
      { do: 'release', service: probe.service },
    ];
  }

  private awaitCalls(count: number, waitMs = this.startMs): Action[] {
    const { probe, stage } = this.trials;
    const atMostMs = Math.min(waitMs, redeliveryMs(stage) / 8 || Infinity);
    return probe
      ? [awaiting({ of: 'in-flight', service: probe.service, except: probe.startUp, count }, atMostMs)]
      : [];
  }

  private countOutputsOf(messages: Message[], usual: History): number {
    return countOutputsOf(messages, usual, this.trials.session.contract);
  }

  /** Of the messages, those in `once` must not be repeated. */
  private judged(script: Script, story: string, cause: string, once: Message[]): ReturnType<DisturbedTrial> {
    const disruption: Disruption = { law: 'scales-out', story, causeOfLoss: ACKNOWLEDGES_EARLY };
    const repeatsIn = (tally: Tally): Message[] => tally.repeated.filter((message) => once.includes(message));
    const judge = (history: History, tally: Tally): Finding[] => {
      const repeated = repeatsIn(tally);
      const isExcused =
        repeated.length > 0 &&
        wereKeptWaiting(once, history, this.trials.session.contract, redeliveryMs(this.trials.stage) / 2);
      this.wasLenient ||= isExcused;
      return [
        ...checkRecovery(history, tally, disruption),
        ...checkRepeats(isExcused ? [] : repeated, tally, disruption, cause),
      ];
    };
    return {
      script: [...script, { do: 'close' }],
      judge,
      needsExcuse: (tally) => repeatsIn(tally).length > 0,
    };
  }
}

function awaiting(until: Awaited, atMostMs: number): Action {
  return { do: 'await', until, atMostMs };
}

function inParts<T>(items: T[], count: number): T[][] {
  const edge = (index: number): number => Math.ceil((index * items.length) / count);
  return Array.from({ length: count }, (_, index) => items.slice(edge(index), edge(index + 1)));
}
