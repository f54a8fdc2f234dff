import { skipped, untilMended } from '../checks/fault.ts';
import { judgeRun } from '../checks/judge-run.ts';
import { checkOrder, checkSequence, mayBeMispaired } from '../checks/order.ts';
import { hasWorkFor } from '../contract/contract.ts';
import type { Message } from '../json/message.ts';
import { pair } from '../outcomes/pair.ts';
import type { Setting } from '../script/script.ts';
import type { Law } from './law.ts';
import { orderFaults, remembers } from './message-order.ts';
import { distinct, spread, withoutGiants } from './sample.ts';
import { type Experiment, investigate } from './shrink.ts';
import { survey } from './survey.ts';

const SAMPLE = { unevenServices: 24, unpaired: 6 };

export const ordered: Law = async (lab, { valid }) => {
  const { contract } = lab;
  const { usable, clean, productive, history } = await survey(lab, valid);
  if (distinct(productive).length < 2) return skipped('it takes two different messages that come out');
  if (
    contract.kind === 'expand' &&
    !contract.stateful &&
    (await orderFaults(lab, valid))[0]?.law === 'no-duplicates'
  ) {
    return skipped(untilMended('no-duplicates'));
  }
  const inOneRun =
    (setting: Setting): Experiment =>
    async (messages) => {
      const run = await lab.run(messages, setting);
      const findings = checkOrder(run, contract);
      // A repeat is out of order by its nature.
      const isRepeat =
        findings.length > 0 &&
        judgeRun(run, lab.subject).some(({ law }) => law === 'no-duplicates') &&
        lab.known.upsets(run);
      return { history: run, findings: isRepeat ? [] : findings };
    };
  // Where outputs do not show their inputs, each input is run alone to learn what it yields.
  const againstEachAlone: Experiment = async (messages) => {
    const [together, alone] = [
      await lab.run(messages, uneven),
      await lab.recallAll(messages.map((each) => lab.batch([each]))),
    ];
    return {
      history: together,
      findings: checkSequence(together, alone, contract, lab.noise.ignoredBy('ordered')),
    };
  };
  const uneven: Setting = contract.services.map(({ name }) => ({ do: 'delay', service: name, ms: 'uneven' }));
  const modest = distinct(withoutGiants(productive));
  const busy = modest.filter(({ value }) => hasWorkFor(contract, value));
  const isUnclear = mayBeMispaired(history, contract);
  const traceable = isUnclear ? clean : usable;
  const trials: [Experiment, Message[]][] = [
    [inOneRun([]), traceable],
    // Long messages first, since a pool of workers finishes short ones sooner.
    [inOneRun([]), traceable.toSorted((a, b) => b.bytes.length - a.bytes.length)],
  ];
  if (uneven.length > 0)
    trials.push([
      inOneRun(uneven),
      distinct([...spread(busy, SAMPLE.unevenServices), ...spread(modest, SAMPLE.unpaired)]),
    ]);
  const { outcomes, strays } = pair(history, contract);
  const isCrowded = outcomes.length * 2 <= distinct(usable).length;
  if ((isCrowded || isUnclear || strays.length * 2 > usable.length) && !(await remembers(lab, valid))) {
    await lab.noise.probe(lab.batch(usable));
    trials.push([againstEachAlone, spread(modest, SAMPLE.unpaired)]);
  } else if (isUnclear && mayBeMispaired(await lab.run(clean), contract))
    return skipped('its outputs cannot be tied to their inputs: give the contract an "id"');
  for (const [experiment, messages] of trials) {
    const faults = await investigate(lab, experiment, messages);
    if (faults.length > 0) return { cases: usable.length, faults };
  }
  return { cases: usable.length, faults: [] };
};
