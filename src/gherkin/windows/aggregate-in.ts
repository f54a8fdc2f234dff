import type { Subject } from '../../contract/subject.ts';
import type { Event, History } from '../../core/script/history.ts';
import { isWindowed, type Windowed } from '../../judge/windows/arrival.ts';
import type { Scenario } from '../scenario.ts';

/** A stage of the subject whose contract has `aggregate`. */
export interface Aggregate {
  contract: Windowed;
  position: number;
  /** A run of the subject, as that stage saw it. */
  view(history: History): History;
}

/** A graph's aggregates are left out, since messages that arrive by several edges have no defined order. */
export function aggregatesIn({ contract, pipeline, stages, edges }: Subject): Aggregate[] {
  if (isWindowed(contract)) return [{ contract, position: 0, view: (history) => history }];
  if (!pipeline || pipeline.graph) return [];
  return stages.flatMap(({ contract }, position) => {
    const seen = (event: Event): Event[] => {
      if (event.type === 'sent') return position === 0 ? [event] : [];
      if (event.type === 'stored') return event.stage === position ? [event] : [];
      if (event.type !== 'relayed' && event.type !== 'received') return [];
      if (edges[event.edge ?? -1]?.to === position) return [{ ...event, type: 'sent' }];
      return event.stage === position ? [{ ...event, type: 'received' }] : [];
    };
    const view = (history: History): History => ({ ...history, events: history.events.flatMap(seen) });
    return isWindowed(contract) ? [{ contract, position, view }] : [];
  });
}

/** The aggregate that a step about events or panes means. */
export function theAggregate(scenario: Scenario): Aggregate {
  const { subject } = scenario.runner;
  const [only, other] = aggregatesIn(subject);
  if (only && !other) return only;
  if (!subject.pipeline)
    scenario.refuse(
      `the contract of "${subject.name}" has no "aggregate"`,
      'Say there how it groups its events.',
    );
  return scenario.refuse(
    `this step takes a chain in which just one stage has "aggregate", and "${subject.name}" is not one`,
    'Name that stage on its own, or use "upstream sends:" and "downstream receives:".',
  );
}
