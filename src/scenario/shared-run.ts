import type { Pickle } from '@cucumber/messages';
import { contrast } from '../checks/contrast.ts';
import { judgeRun } from '../checks/judge-run.ts';
import { checkOrder } from '../checks/order.ts';
import { wasWritten } from '../checks/passthrough.ts';
import type { Subject } from '../contract/subject.ts';
import { validInputs } from '../contract/validity.ts';
import type { Message } from '../json/message.ts';
import { distinct } from '../laws/sample.ts';
import { pair } from '../outcomes/pair.ts';
import type { Runner } from '../rig/runner.ts';
import type { Event, History } from '../script/history.ts';
import { batchScript } from '../script/script.ts';
import type { Argument } from './step-arguments.ts';

/** What each message yields, by its bytes. */
type Yields = Map<string, Message>;

/** Three starts of the stage must save more than they cost. */
const FEWEST_SCENARIOS = 6;
/** One stage, messages written out, and expectations about outputs alone. */
const PLAIN =
  /^the "[^"]*" stage\n(upstream sends:\n)+((downstream receives|the error store is empty).*\n)+$/;

let planned = new Map<string, Pickle>();
const shared = new WeakMap<Runner, Promise<Yields | undefined>>();

/** The scenarios that this process is about to run, where nothing else can come between them and the stage. */
export function planScenarios(pickles: Pickle[]): void {
  const plain = pickles.filter(({ steps }) => PLAIN.test(steps.map(({ text }) => `${text}\n`).join('')));
  planned = new Map(plain.map((pickle) => [pickle.id, pickle]));
}

/** Whether the contract says that it makes no difference which process a message goes through. */
export function mayShareRun(pickle: Pickle, { stages: [stage], contract }: Subject): boolean {
  const { kind, stateful, promises, preamble, control } = contract;
  const isPlainStage = stage?.setup === undefined && stage?.teardown === undefined && stage?.stop === 'eof';
  const isPlainMap = kind === 'map' && !stateful && preamble.length === 0 && control === undefined;
  const isPromised = promises.includes('ordered') && promises.includes('streaming');
  return isPlainStage && isPlainMap && isPromised && planned.has(pickle.id);
}

/**
 * The history that these messages would have in a process of their own, taken from one run of the messages of all
 * like scenarios. Nothing, if anything at all was amiss in that run.
 */
export async function shareOfRun(
  runner: Runner,
  pickle: Pickle,
  messages: Message[],
  read: (argument: Argument) => Message[],
): Promise<History | undefined> {
  if (!shared.has(runner)) {
    const alike = [...planned.values()].filter(({ steps }) => steps[0]?.text === pickle.steps[0]?.text);
    const steps =
      alike.length < FEWEST_SCENARIOS
        ? []
        : alike.flatMap((each) => each.steps.filter(({ text }) => text === 'upstream sends:'));
    const all = steps.flatMap(({ argument }) => {
      const rows = argument?.dataTable?.rows.map(({ cells }) => cells.map(({ value }) => value));
      try {
        return read(rows ? { raw: () => rows } : argument?.docString?.content);
      } catch {
        return []; // Its own scenario will say what is wrong with it.
      }
    });
    shared.set(runner, runTogether(runner, distinct(validInputs(runner.subject.contract, all))));
  }
  const yields = await shared.get(runner);
  const outputs = messages.flatMap(({ bytes }) => yields?.get(bytes.toString('latin1')) ?? []);
  // A scenario that repeats a message is likely to be about what the stage does with repeats.
  if (outputs.length < messages.length || new Set(outputs).size < outputs.length) return undefined;
  const events = (type: 'sent' | 'received', each: Message[]): Event[] =>
    each.map((message) => ({ type, stage: 0, message }));
  return { events: [...events('sent', messages), ...events('received', outputs)], log: [], caveats: [] };
}

/** The promises are not taken on trust: the reverse order, and a message on its own, must come to the same. */
async function runTogether(runner: Runner, messages: Message[]): Promise<Yields | undefined> {
  const { subject } = runner;
  const { contract } = subject;
  if (messages.length === 0) return undefined;
  const run = (batch: Message[]): Promise<History> => runner.run(batchScript([], batch));
  const together = await run(messages);
  if (judgeRun(together, subject).length + checkOrder(together, contract).length > 0) return undefined;
  const { outcomes } = pair(together, contract);
  const busy = (outcomes.findLast(wasWritten) ?? outcomes.at(-1))?.inputs[0] as Message;
  const apart = [await run([busy]), await run(messages.filter((message) => message !== busy).reverse())];
  if (contrast([together], apart, contract, contract.volatile).length > 0) return undefined;
  const sure = outcomes.filter(({ inputs }) => inputs.length === 1);
  return new Map(
    sure.map(({ inputs, outputs }) => [inputs[0].bytes.toString('latin1'), outputs[0] as Message]),
  );
}
