import type { Stage } from '../../contract/stage.ts';
import { type Pipeline, pipelineOf, subjectOf } from '../../contract/subject.ts';
import type { Places } from '../../core/json/places.ts';
import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import { findingOf } from '../../engine/comparison.ts';
import { Session } from '../../engine/session.ts';
import type { Experiment } from '../../engine/shrinking/shrink.ts';
import { contrast, isKnownChange, unmatchedOutputs } from '../../judge/checks/comparison/contrast.ts';

/** Positions in the pipeline, in the order in which they are applied. */
export type Order = number[];
export type TwoOrders = [Order, Order];

/** `unknown` where nothing comes out of either order, or outputs come and go at random. */
export type Commutation = 'same' | 'different' | 'unknown';

/** The pipeline's stages joined over real pipes, in any order. */
export class Chains {
  private readonly sessions = new Map<string, Session>();

  constructor(
    readonly session: Session,
    private readonly pipeline: Pipeline,
  ) {
    this.sessions.set(String([...session.subject.stages.keys()]), session);
  }

  sessionFor(order: Order): Session {
    const stages = order.map((index) => this.session.subject.stages[index] as Stage);
    const subject = stages.length === 1 ? subjectOf(stages[0] as Stage) : pipelineOf(this.pipeline, stages);
    const session =
      this.sessions.get(String(order)) ?? new Session(this.session.runner.for(subject), this.session.setting);
    this.sessions.set(String(order), session);
    return session;
  }

  /** A difference between the given outputs is confirmed by running both orders over real pipes. */
  async agreement(
    orders: TwoOrders,
    [first, second]: [Message[], Message[]],
    messages: Message[],
  ): Promise<Commutation> {
    if (first.length + second.length === 0) return 'unknown';
    if (unmatchedOutputs(first, second, this.session.contract, this.ignored()).flat().length === 0)
      return 'same';
    if ((await this.comparing(orders)(messages)).findings.length > 0) return 'different';
    return this.isRandom(orders) ? 'unknown' : 'same';
  }

  isRandom(orders: TwoOrders): boolean {
    return orders.some((order) => this.sessionFor(order).noise.isPervasive);
  }

  comparing(orders: TwoOrders): Experiment {
    const labels = orders.map((order) =>
      order.map((index) => this.session.subject.stages[index]?.name).join(' → '),
    ) as [string, string];
    const wording = {
      law: 'stage-order' as const,
      kind: labels[0],
      summary: 'Two orders of the stages give different outputs.',
      cause: 'One of these stages writes, or drops, what another reads.',
      labels,
    };
    const [one, two] = orders.map((order) => this.sessionFor(order)) as [Session, Session];
    return async (messages) => {
      const [first, second]: [History, History] = [await one.run(messages), await two.run(messages)];
      // What a filter drops first, a later stage cannot store or emit, so only main outputs are compared.
      const look = (): ReturnType<typeof contrast> =>
        contrast([first], [second], this.session.contract, this.ignored()).filter(
          ({ kind, output }) => kind !== 'stored' && !output,
        );
      const places = [...new Set(look().map(({ place }) => String(place)))];
      if (places.length > 0)
        for (const session of [one, two])
          await session.remember('order noise', places, () => session.noise.probe(session.batch(messages)));
      const isRandom = this.isRandom(orders);
      return {
        history: second,
        findings: look()
          .filter((each) => isKnownChange(each) || !isRandom)
          .map((each) => findingOf(each, wording)),
      };
    };
  }

  private ignored(): Places {
    return [
      ...this.session.noise.ignoredBy('stage-order'),
      ...[...this.sessions.values()].flatMap((session) => session.noise.places),
    ];
  }
}
