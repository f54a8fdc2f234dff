import { contrast, isKnownChange, unmatchedOutputs } from '../checks/contrast.ts';
import type { Stage } from '../contract/stage.ts';
import { type Pipeline, pipelineOf, subjectOf } from '../contract/subject.ts';
import type { Message } from '../json/message.ts';
import type { Places } from '../json/places.ts';
import type { History } from '../script/history.ts';
import { findingOf } from './comparison.ts';
import { Lab } from './lab.ts';
import type { Experiment } from './shrink.ts';

/** Positions in the pipeline, in the order in which they are applied. */
export type Order = number[];
export type TwoOrders = [Order, Order];

/** `unknown` where nothing comes out of either order, or outputs come and go at random. */
export type Agreement = 'same' | 'different' | 'unknown';

/** The pipeline's stages joined over real pipes, in any order. */
export class Chains {
  private readonly labs = new Map<string, Lab>();

  constructor(
    readonly lab: Lab,
    private readonly pipeline: Pipeline,
  ) {
    this.labs.set(String([...lab.subject.stages.keys()]), lab);
  }

  labFor(order: Order): Lab {
    const stages = order.map((index) => this.lab.subject.stages[index] as Stage);
    const subject = stages.length === 1 ? subjectOf(stages[0] as Stage) : pipelineOf(this.pipeline, stages);
    const lab = this.labs.get(String(order)) ?? new Lab(this.lab.runner.for(subject), this.lab.setting);
    this.labs.set(String(order), lab);
    return lab;
  }

  /** Outputs that differ are only a lead: it is followed up over real pipes. */
  async agreement(
    orders: TwoOrders,
    [first, second]: [Message[], Message[]],
    messages: Message[],
  ): Promise<Agreement> {
    if (first.length + second.length === 0) return 'unknown';
    if (unmatchedOutputs(first, second, this.lab.contract, this.ignored()).flat().length === 0) return 'same';
    if ((await this.comparing(orders)(messages)).findings.length > 0) return 'different';
    return this.isRandom(orders) ? 'unknown' : 'same';
  }

  isRandom(orders: TwoOrders): boolean {
    return orders.some((order) => this.labFor(order).noise.isPervasive);
  }

  comparing(orders: TwoOrders): Experiment {
    const labels = orders.map((order) =>
      order.map((index) => this.lab.subject.stages[index]?.name).join(' → '),
    ) as [string, string];
    const wording = {
      law: 'stage-order' as const,
      kind: labels[0],
      summary: 'Two orders of the stages give different outputs.',
      cause: 'One of these stages writes, or drops, what another reads.',
      labels,
    };
    const [one, two] = orders.map((order) => this.labFor(order)) as [Lab, Lab];
    return async (messages) => {
      const [first, second]: [History, History] = [await one.run(messages), await two.run(messages)];
      // What a filter drops first, a later stage cannot store or emit, so only main outputs are compared.
      const look = (): ReturnType<typeof contrast> =>
        contrast([first], [second], this.lab.contract, this.ignored()).filter(
          ({ kind, output }) => kind !== 'stored' && !output,
        );
      const places = [...new Set(look().map(({ place }) => String(place)))];
      if (places.length > 0)
        for (const lab of [one, two])
          await lab.remember('order noise', places, () => lab.noise.probe(lab.batch(messages)));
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
      ...this.lab.noise.ignoredBy('stage-order'),
      ...[...this.labs.values()].flatMap((lab) => lab.noise.places),
    ];
  }
}
