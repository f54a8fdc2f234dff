import { checkHowMany } from '../src/checks/expectation.ts';
import { type Edge, promisedOn } from '../src/contract/graph.ts';
import { suggest } from '../src/files/suggest.ts';
import { partialsIn, requireMessages } from '../src/scenario/expected-messages.ts';
import { failUnshrunk } from '../src/scenario/failure.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import { type Argument, messagesIn } from '../src/scenario/step-arguments.ts';
import { carried } from '../src/scenario/turn.ts';
import type { SchemaNode } from '../src/schema/node.ts';
import { type StepDefinition, Then, withText } from './define.ts';
import { expecting } from './downstream.ts';

/** The edges that a step is about. */
interface Way {
  /** Reads on into what came. */
  who: string;
  edges: number[];
  schema: SchemaNode;
}

type Find = (scenario: Scenario, name: string) => Way;

export const outputNamed: Find = (scenario, name) => {
  const { contract, edges } = scenario.subject;
  const schema = contract.outputs.get(name);
  const names = [...contract.outputs.keys()];
  if (schema === undefined)
    return scenario.refuse(
      `"${scenario.subject.name}" has no output "${name}"`,
      names.length > 0
        ? suggest(name, names)
        : 'Name it under "outputs" in a contract, or "sinks" in a graph.',
    );
  const numbers = edges.flatMap(({ sink }, number) => (sink === name ? [number] : []));
  return { who: `The "${name}" output received`, edges: numbers, schema };
};

const edgeNamed: Find = (scenario, written) => {
  const { edges, stages, contract } = scenario.subject;
  const name = written.trim().replace(/\s*(->|→)\s*/, ' -> ');
  const names = edges.map((edge) => edge.name);
  const number = names.indexOf(name);
  if (number < 0) scenario.refuse(`there is no edge "${written}"`, suggest(name, names));
  const edge = edges[number] as Edge;
  const producer = stages[edge.from ?? -1];
  const schema = producer ? promisedOn(edge, producer.contract) : contract.input;
  return { who: `The edge "${name}" carried`, edges: [number], schema };
};

function expectMessages(find: Find, partial: boolean): StepDefinition['run'] {
  return async (scenario, name: string, argument: Argument) => {
    const { who, edges, schema } = find(scenario, name);
    const messages = partial
      ? partialsIn(scenario, argument, schema)
      : messagesIn(scenario, argument, schema);
    const actual = await carried(scenario, edges, messages.length);
    requireMessages(
      scenario,
      expecting(scenario, messages, { inOrder: false, partial }),
      actual,
      who,
      argument,
    );
  };
}

async function expectCount(scenario: Scenario, { who, edges }: Way, count: number): Promise<void> {
  failUnshrunk(scenario, checkHowMany(count, await carried(scenario, edges, count), who));
}

function stepsAbout(subject: string, example: string, find: Find): StepDefinition[] {
  const said = subject.replace('{string}', `"${example}"`);
  return [
    Then(
      `${subject}:`,
      { about: 'Exactly these, in any order.', example: withText(`${said}:`, '{"id": 1}') },
      expectMessages(find, false),
    ),
    Then(
      `${subject} messages with:`,
      {
        about: 'One message for each of these, with at least these fields.',
        example: `${said} messages with:\n  | id |\n  | 1  |`,
      },
      expectMessages(find, true),
    ),
    Then(
      `${subject} {int} message(s)`,
      { about: 'Exactly this many.', example: `${said} 2 messages` },
      (scenario, name: string, count: number) => expectCount(scenario, find(scenario, name), count),
    ),
    Then(
      `${subject} nothing`,
      { about: 'None at all.', example: `${said} nothing` },
      (scenario, name: string) => expectCount(scenario, find(scenario, name), 0),
    ),
  ];
}

export const graphSteps: StepDefinition[] = [
  ...stepsAbout('the {string} output receives', 'graph', outputNamed),
  ...stepsAbout('the edge {string} carries', 'filter -> links', edgeNamed),
];
