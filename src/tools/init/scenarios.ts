import type { Contract } from '../../contract/contract.ts';
import { same } from '../../core/json/differences.ts';
import { covers, valuesIn } from '../../core/json/places.ts';
import { formatPointer, type Path, valueAt, withoutValueAt } from '../../core/json/pointer.ts';
import { canonical, stringifyJson } from '../../core/json/stringify.ts';
import { isContainer, type Json, typeOf } from '../../core/json/value.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { eventsOf, type History, messagesOf } from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import { spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { undoDamage } from '../../judge/checks/conforms.ts';
import { fixedPaths, type Observation, observeAlone } from './observe.ts';

export interface DraftedScenario {
  title: string;
  inputs: Json[];
  expected: Json[];
}

const MOST_SCENARIOS = 12;
const SAMPLE = { messages: 12, bytesEach: 2000 };
/** A computed field with at most this many values names a case, as "level" or "is_late" does. */
const MOST_CASES = 5;

/** A scenario for each shape of output, made of the shortest real message that shows it. `batch` is any run of traffic. */
export async function draftScenarios(
  session: Session,
  observations: Observation[],
  batch: History,
): Promise<DraftedScenario[]> {
  const { contract } = session;
  const titles = chooseScenarios(contract, observations);
  // A scenario sends the message alone, and a stage with state may then answer otherwise than in a batch.
  const scriptOf = ({ input }: Observation): Script => session.batch([input]);
  await session.runEarly(
    [...titles.keys()].map((observation) => ({ scripts: [scriptOf(observation)], process: 'own' })),
    batch,
  );
  const scenarios: DraftedScenario[] = [];
  for (const [observation, title] of titles) {
    const isAsInBatch = await session.passedEarly([scriptOf(observation)], (runs) =>
      runs.every(
        (run) =>
          eventsOf(run, 'stored').length === 0 &&
          same(bagOf(contract, messagesOf(run, 'received')), bagOf(contract, observation.outputs)),
      ),
    );
    for (const alone of isAsInBatch ? [observation] : await observeAlone(session, observation.input))
      scenarios.push({ title, inputs: [alone.input.value], expected: expectedOf(contract, alone) });
  }
  return scenarios;
}

/** The observations that each show something new, with their titles. */
function chooseScenarios(contract: Contract, observations: Observation[]): Map<Observation, string> {
  const traitsOf = traitsAmong(contract, observations);
  const shown = new Set<string>();
  const titles = new Map<Observation, string>();
  for (const observation of observations.toSorted((a, b) => a.input.bytes.length - b.input.bytes.length)) {
    const fate = fateOf(observation.input.value, expectedOf(contract, observation));
    const traits = fate.includes('worked on') ? traitsOf(observation) : [];
    const fresh = traits.filter((trait) => !shown.has(trait));
    if (shown.has(fate) && (fresh.length === 0 || titles.size >= MOST_SCENARIOS)) continue;
    for (const each of [fate, ...traits]) shown.add(each);
    titles.set(observation, fresh.length > 0 ? `${fate}: ${fresh.slice(0, 3).join(', ')}` : fate);
  }
  return titles;
}

function bagOf(contract: Contract, outputs: Message[]): string[] {
  return outputs.map(({ value = null }) => canonical(withoutVolatile(contract, value))).sort();
}

/** For a value that no rule pins down: one scenario of messages from all over the traffic, with what they gave. */
export async function draftSampleScenario(
  session: Session,
  observations: Observation[],
): Promise<DraftedScenario[]> {
  const { contract } = session;
  const modest = observations.filter(({ input }) => input.bytes.length <= SAMPLE.bytesEach);
  const sample = spread(modest, SAMPLE.messages);
  if (sample.length < 2) return [];
  const inputs = sample.map(({ input }) => input);
  // A stage with state may answer otherwise than it did among all the traffic.
  const again = messagesOf(await session.run(inputs), 'received');
  if (
    !same(
      bagOf(contract, again),
      bagOf(
        contract,
        sample.flatMap(({ outputs }) => outputs),
      ),
    )
  )
    return [];
  const expected = sample.flatMap((observation) => expectedOf(contract, observation));
  return [{ title: 'A sample of the traffic', inputs: inputs.map(({ value }) => value), expected }];
}

/** The laws do not count control messages, so only a scenario can say what becomes of them. */
export async function draftControlScenario(
  session: Session,
  control: JsonMessage,
  kind: string,
): Promise<DraftedScenario[]> {
  const controlsIn = (history: History): Json[] =>
    eventsOf(history, 'received').flatMap(({ aside, message }) =>
      aside === 'control' ? [message.value ?? null] : [],
    );
  const script = session.batch([control]);
  const [first, second] = [
    controlsIn(await session.afresh(script)),
    controlsIn(await session.afresh(script)),
  ];
  const expected = first.filter((value) => second.some((other) => same(value, other)));
  return expected.length > 0
    ? [{ title: `A control message: ${kind}`, inputs: [control.value], expected }]
    : [];
}

function fateOf(input: Json, outputs: Json[]): string {
  if (outputs.length === 0) return 'A message is dropped';
  if (outputs.length > 1) return 'A message is worked on, and yields several';
  return same(input, outputs[0]) ? 'A message passes through' : 'A message is worked on';
}

/** Describes an output by the written fields in which outputs differ in shape, as in "no /tax" or "/big is true". */
function traitsAmong(
  contract: Contract,
  observations: Observation[],
): (observation: Observation) => string[] {
  const outputs = observations.flatMap((each) => each.outputs.map(({ value }) => value));
  const carried = contract.carries.map(({ to }) => to);
  const describers = fixedPaths(outputs)
    .filter((path) => covers(contract.writes, path) && !covers(contract.volatile, path))
    .map((path) => {
      const cases = new Set(outputs.map((output) => valueAt(output, path))).size;
      const namesCase = !covers(carried, path) && cases <= Math.min(MOST_CASES, outputs.length / 2);
      return (output: Json) => traitAt(output, path, namesCase);
    })
    .filter((describe) => new Set(outputs.flatMap(describe)).size > 1);
  return (observation) => [
    ...new Set(observation.outputs.flatMap(({ value }) => describers.flatMap((describe) => describe(value)))),
  ];
}

function traitAt(output: Json, path: Path, namesCase: boolean): string[] {
  const [value, name] = [valueAt(output, path), formatPointer(path).replace(/\s/g, ' ') || 'it'];
  if (value === undefined) return isContainer(valueAt(output, path.slice(0, -1))) ? [`no ${name}`] : [];
  const isNamed = value === null || (namesCase && !isContainer(value)) || same(value, []);
  return [isNamed ? `${name} is ${stringifyJson(value)}` : `${typeOf(value)} at ${name}`];
}

/** What the stage wrote, with damage undone, and without duplicates or volatile fields. */
function expectedOf(contract: Contract, { input, outputs }: Observation): Json[] {
  return (contract.kind === 'expand' ? outputs : outputs.slice(0, 1)).map(({ value }) =>
    withoutVolatile(contract, undoDamage(contract, input.value, value)),
  );
}

function withoutVolatile({ volatile }: Contract, output: Json): Json {
  return valuesIn(output, volatile).reduceRight((rest, [path]) => withoutValueAt(rest, path), output);
}
