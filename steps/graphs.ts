import { suggest } from '../src/contract/files/suggest.ts';
import { type Edge, promisedOn } from '../src/contract/graphs/graph.ts';
import { codecsByPort } from '../src/contract/ports/codecs.ts';
import type { SchemaNode } from '../src/contract/schema/node.ts';
import { partialsIn, requireMessages } from '../src/gherkin/expected-messages.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { type Argument, messagesIn } from '../src/gherkin/step-arguments.ts';
import { carried } from '../src/gherkin/turn.ts';
import type { Codec } from '../src/io/formats/codec.ts';
import { completed } from '../src/io/formats/wire-form.ts';
import { checkHowMany } from '../src/judge/checks/expectations/expectation.ts';
import { docString, type StepDefinition, Then } from './define.ts';
import { COUNT, expecting } from './downstream.ts';

/** The edges that a step is about. */
interface Way {
  /** The start of a failure's sentence, such as `The "graph" output received`. */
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
  const schema = producer
    ? promisedOn(edge, producer.contract)
    : (contract.inputs.get(edge.port) ?? contract.input);
  return { who: `The edge "${name}" carried`, edges: [number], schema };
};

/** The codec that the stage at the start of these edges writes with. */
function codecOn({ subject }: Scenario, [number = -1]: number[]): Codec | undefined {
  const { from = -1, port } = subject.edges[number] ?? {};
  const stage = subject.stages[from];
  return stage && codecsByPort(stage).get(port === 'output' ? port : `outputs.${port}`);
}

type Locate = (scenario: Scenario) => Way;

const WAY: Phrase<Locate> = [
  ['the {string=graph} output receives', (name) => (scenario) => outputNamed(scenario, name)],
  ['the edge {string=filter -> links} carries', (name) => (scenario) => edgeNamed(scenario, name)],
];

const IS_PARTIAL: Phrase<boolean> = [
  ['', () => false, 'Exactly these, in any order.'],
  [' messages with', () => true, 'One message for each of these, with at least these fields.'],
];

export const graphSteps: StepDefinition[] = [
  Then(
    '{way}{partial}:',
    { phrases: { way: WAY, partial: IS_PARTIAL }, under: docString('{"id": 1}') },
    async (scenario, locate: Locate, partial: boolean, argument: Argument) => {
      const { who, edges, schema } = locate(scenario);
      const messages = partial
        ? partialsIn(scenario, argument, schema)
        : messagesIn(scenario, argument, schema).map((each) => completed(codecOn(scenario, edges), each));
      const actual = await carried(scenario, edges, messages.length);
      const expectation = expecting(scenario, messages, { inOrder: false, partial });
      requireMessages(scenario, expectation, actual, who, argument);
    },
  ),
  Then(
    '{way} {count}',
    { phrases: { way: WAY, count: COUNT } },
    async (scenario, locate: Locate, count: number) => {
      const { who, edges } = locate(scenario);
      failUnshrunk(scenario, checkHowMany(count, await carried(scenario, edges, count), who));
    },
  ),
];
