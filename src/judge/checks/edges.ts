import { isControl, placesWaived } from '../../contract/contract.ts';
import { demandsOn, type Edge, isFromUpstream, promisedOn, sourceOf } from '../../contract/graphs/graph.ts';
import { contractOfInput } from '../../contract/inputs/as-main-input.ts';
import { traitsOf } from '../../contract/ports/wiring.ts';
import { headersDescribedWith } from '../../contract/schema/header-schemas.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import { isValidInput } from '../../contract/validity.ts';
import type { Fact, Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, eventsOf, type History, isPassed } from '../../core/script/history.ts';
import { checkAgainst } from './conforms.ts';
import { checkHeaders } from './envelopes.ts';

/**
 * Holds what passed along each edge to its producer's schema, its own and its consumer's. The main outputs of the
 * stages in `blamed` are left out. A stage that has had invalid input is excused, so only the first offence on a
 * path is reported, even where the message comes round again.
 */
export function checkEdges(history: History, subject: Subject, blamed: ReadonlySet<number>): Finding[] {
  const { edges, stages, pipeline } = subject;
  if (!pipeline && subject.contract.outputs.size === 0) return [];
  const mayBeTorn =
    badEnding(history) !== undefined || eventsOf(history, 'signalled').some(({ copy }) => copy !== undefined);
  const excused = new Set<number>();
  const arrive = ({ to, input }: Edge, message: Message): void => {
    if (to === undefined) return;
    const { contract } = stages[to] as Stage;
    if (!isValidInput(input === undefined ? contract : contractOfInput(contract, input), message))
      excused.add(to);
  };
  for (const { input, message } of eventsOf(history, 'supplied'))
    for (const each of edges) if (sourceOf(each) === input) arrive(each, message);
  const findings: Finding[] = [];
  for (const { type, edge: number = -1, message, aside } of history.events.filter(isPassed)) {
    if (aside) continue;
    if (type === 'sent') for (const each of edges) if (isFromUpstream(each)) arrive(each, message);
    const edge = edges[number];
    if (edge?.from === undefined) continue;
    const isReportedElsewhere = edge.port === 'output' && (!pipeline || blamed.has(edge.from));
    if (!excused.has(edge.from) && !isReportedElsewhere && !(mayBeTorn && message.value === undefined))
      findings.push(...checkPassage(message, edge, subject));
    arrive(edge, message);
  }
  return findings;
}

/** The facts that say where in a pipeline a stage's main output goes. */
export function whereFrom({ stages, edges }: Subject, stage: number): Fact[] {
  const leaving = edges.filter(({ from, port }) => from === stage && port === 'output');
  return [
    ['stage', (stages[stage] as Stage).name],
    ['edge', leaving.map(({ name }) => name).join(', ')],
  ];
}

function checkPassage(message: Message, edge: Edge, { stages, pipeline }: Subject): Finding[] {
  const { name, contract, outputs } = stages[edge.from as number] as Stage;
  const title = edge.port === 'output' ? 'the contract' : `the schema of the "${edge.port}" output`;
  const waived = placesWaived(contract, 'conforms');
  const taker = stages[edge.to ?? -1];
  const demands = taker && isControl(taker.contract, message.value) ? [] : demandsOn(edge, stages);
  const named = outputs.get(edge.port);
  const [finding] = [
    ...[[title, promisedOn(edge, contract)] as const, ...demands].flatMap(([what, schema]) =>
      checkAgainst(message, what, schema, waived),
    ),
    ...checkHeaders(message, headersDescribedWith(contract.outputs.get(edge.port)), named && traitsOf(named)),
  ];
  if (!finding) return [];
  const where: Fact[] = pipeline
    ? [
        ['stage', name],
        ['edge', edge.name],
      ]
    : [['output', edge.port]];
  return [{ ...finding, kind: `${finding.kind} on ${edge.name}`, facts: [...where, ...finding.facts] }];
}
