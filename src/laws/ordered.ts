import { judgeRun } from '../checks/judge-run.ts';
import { checkOrder, checkSequence, mayBeMispaired } from '../checks/order.ts';
import { blocked } from '../checks/verdict.ts';
import { hasWorkFor } from '../contract/contract.ts';
import { defineLaw } from '../engine/law.ts';
import type { Run, Trial } from '../engine/trials.ts';
import type { Message } from '../json/message.ts';
import { pair } from '../outcomes/pair.ts';
import type { Setting } from '../script/script.ts';
import { TRACEABLE } from './conditions.ts';
import type { Lab } from './lab.ts';
import { orderFaults, remembers } from './order-dependence.ts';
import { distinct, spread, withoutGiants } from './sample.ts';
import { survey } from './survey.ts';

const SAMPLE = { unevenServices: 24, unpaired: 6 };

export const ordered = defineLaw({
  name: 'ordered',
  about: `
    Outputs keep the order of their inputs, also when long messages come first and when a service answers later
    calls before earlier ones.`,
  promise: 'required',
  isListed: () => true,
  applies: TRACEABLE,
  title: 'No output overtakes another',
  sentence: 'the outputs keep the order of the inputs',
  async *trials(lab, _, { valid, messages, productive }) {
    const { contract } = lab;
    if (distinct(productive).length < 2)
      return yield blocked(['no-loss', 'passthrough'], 'it takes two different messages that come out');
    const mayRepeat = contract.kind === 'expand' && !contract.stateful;
    if (mayRepeat && (await orderFaults(lab, valid))[0]?.law === 'no-duplicates')
      return yield blocked(['no-duplicates']);

    const { clean, history } = await survey(lab, valid);
    const isUnclear = mayBeMispaired(history, contract);
    const traceable = isUnclear ? clean : messages;
    yield inOneRun(lab, traceable);
    // Long messages first, since a pool of workers finishes short ones sooner.
    yield inOneRun(
      lab,
      traceable.toSorted((a, b) => b.bytes.length - a.bytes.length),
    );

    const uneven: Setting = contract.services.map(({ name }) => ({
      do: 'delay',
      service: name,
      ms: 'uneven',
    }));
    const modest = distinct(withoutGiants(productive));
    const few = spread(modest, SAMPLE.unpaired);
    const busy = modest.filter(({ value }) => hasWorkFor(contract, value));
    if (uneven.length > 0)
      yield inOneRun(lab, distinct([...spread(busy, SAMPLE.unevenServices), ...few]), uneven);

    const { outcomes, strays } = pair(history, contract);
    const isCrowded = outcomes.length * 2 <= distinct(messages).length;
    if (!isCrowded && !isUnclear && strays.length * 2 <= messages.length) return;
    if (!(await remembers(lab, valid))) {
      await lab.noise.probe(lab.batch(messages));
      yield againstEachAlone(lab, few, uneven);
    } else if (outcomes.length < 2 || mayBeMispaired(await lab.run(clean), contract))
      yield { unknown: 'its outputs cannot be tied to their inputs\n  Give the contract an "id".' };
  },
});

function inOneRun(lab: Lab, inputs: Message[], setting: Setting = []): Trial {
  return {
    inputs,
    scripts: (some) => [lab.batch(some, setting)],
    judge(runs) {
      const run = runs[0] as Run;
      // A repeat is out of order by its nature.
      const hasRepeat = (): boolean =>
        judgeRun(run, lab.subject).some(({ law }) => law === 'no-duplicates') && lab.known.upsets(run);
      const findings = checkOrder(run, lab.contract);
      return findings.length > 0 && hasRepeat() ? [] : findings;
    },
  };
}

/** Where outputs do not show their inputs, each input is run alone to learn what it yields. */
function againstEachAlone(lab: Lab, inputs: Message[], setting: Setting): Trial {
  return {
    inputs,
    scripts: (some) => [...some.map((each) => lab.batch([each])), lab.batch(some, setting)],
    judge: (runs) =>
      checkSequence(runs.at(-1) as Run, runs.slice(0, -1), lab.contract, lab.noise.ignoredBy('ordered')),
  };
}
