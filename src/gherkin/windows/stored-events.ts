import type { Fact } from '../../core/finding.ts';
import { same } from '../../core/json/differences.ts';
import { valueAt } from '../../core/json/pointer.ts';
import { messageFromValue } from '../../core/message.ts';
import { listed, unmet } from '../../judge/checks/expectations/expectation.ts';
import { originalValue } from '../../judge/pairing/original.ts';
import type { Arrival } from '../../judge/windows/arrival.ts';
import { arrivalOf } from '../../judge/windows/arrival.ts';
import { ledgerOf } from '../../judge/windows/ledger.ts';
import { failUnshrunk } from '../failure.ts';
import type { Scenario } from '../scenario.ts';
import type { Argument } from '../step-arguments.ts';
import { stored } from '../turn.ts';
import { theAggregate } from './aggregate-in.ts';
import { type EventRow, eventsInTable } from './event-table.ts';
import { blameScenario } from './wrong-scenario.ts';

export async function expectStoredEvents(scenario: Scenario, argument: Argument): Promise<void> {
  const { contract, position } = theAggregate(scenario);
  if (contract.aggregation.tooLate !== 'store')
    scenario.refuse(
      `"${contract.name}" drops what comes too late`,
      'Add "tooLate: store" under "aggregate".',
    );
  const rows = eventsInTable(scenario, contract, argument);
  const { events, doubt } = ledgerOf(contract, scenario.stream);
  const dropped = events.filter(({ droppedFrom }) => droppedFrom.length > 0);
  const timely = position === 0 && !doubt && rows.find((row) => !dropped.some((event) => isOf(row, event)));
  if (timely)
    blameScenario(
      scenario,
      `no event like ${timely.text} came too late`,
      'An event is too late once watermark >= end + lateness.',
    );
  const left = [...(await stored(scenario, rows.length))];
  // Rows with empty cells fit more events, so they choose last.
  const missing = rows
    .toSorted((a, b) => b.fields.length - a.fields.length)
    .filter((row) => {
      const at = left.findIndex((record) =>
        isOf(row, arrivalOf(contract, messageFromValue(originalValue(record)))),
      );
      return at < 0 || left.splice(at, 1).length === 0;
    });
  const facts = [
    ...missing.map(({ text }): Fact => ['missing', text]),
    ...listed(
      'unexpected',
      left.map(({ record }) => record),
    ),
  ];
  if (facts.length > 0)
    failUnshrunk(scenario, [unmet('The error store does not hold just these events.', facts)]);
}

function isOf({ time, fields }: EventRow, event: Arrival): boolean {
  return (
    event.is === 'event' &&
    (time ?? event.time) === event.time &&
    fields.every(([path, value]) => same(value, valueAt(event.message.value, path)))
  );
}
