// Runs cases through Apache Beam in one process, and judges what it gave. A `spec` is as in ../windows/windowed.ts.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { loadContract } from '../../src/contract/load-contract.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { audit } from '../../src/judge/windows/audit.ts';
import { overdue } from '../../src/judge/windows/overdue.ts';
import { project, run } from '../support/cli.ts';
import { contractFor } from '../windows/windowed.ts';

export const STAGE = join(import.meta.dirname, 'beam_stage.py');

const TOPS = {
  'top-sum': { top: 3, of: '/item', sum: '/value' },
  'top-by': { top: 3, of: '/item', by: '/value' },
};

export function contractOf(spec) {
  const top = TOPS[spec.combine];
  const written = contractFor(top ? { ...spec, combine: 'top' } : spec);
  if (top) written.aggregate.combine = top;
  return loadContract(join(project({ 's.contract.json': written }), 's.contract.json'));
}

/** Gives each case its `history`. Its first `whileOpen` events came before the input ended. */
export async function throughBeam(cases) {
  const input = cases
    .flatMap(({ spec, messages }) => [JSON.stringify(spec), ...messages.map(({ bytes }) => bytes), ''])
    .map((line) => `${line}\n`)
    .join('');
  const { code, stdout, stderr } = await run('beam-python', [STAGE], { input });
  assert.equal(code, 0, stderr.slice(-2000));
  const outputs = stdout.split('\n\n').slice(0, -1);
  assert.equal(outputs.length, cases.length);
  return cases.map((each, index) => {
    const lines = outputs[index].split('\n');
    const unsent = [...each.messages];
    const events = lines
      .filter((line) => line !== 'end' && line !== 'stalled')
      .map((line) =>
        line.startsWith('<')
          ? { type: 'sent', stage: 0, message: unsent.shift() }
          : { type: 'received', stage: 0, message: messageFromBytes(Buffer.from(line)) },
      );
    assert.deepEqual(unsent, []);
    const history = { events, log: [], caveats: [] };
    return { ...each, history, whileOpen: lines.indexOf('end'), hasStalled: lines.includes('stalled') };
  });
}

/** What is wrong at the end, and each pane that was due and had not come when the next message was taken. */
export function disagreements({ history, whileOpen, contract }) {
  const { ledger, panes, discrepancies, strays } = audit(history, contract);
  assert.equal(ledger.doubt, undefined);
  assert.deepEqual(panes.unreadable, []);
  const before = (end) => ({ ...history, events: history.events.slice(0, end) });
  const pauses = [...history.events.keys()].filter((at) => history.events[at].type === 'sent');
  const open = audit(before(whileOpen), contract, { isOpen: true }).discrepancies;
  return [
    ...strays.map((pane) => ({ kind: 'stray', pane })),
    ...discrepancies,
    ...open.filter(({ kind }) => kind === 'premature'),
    ...[...pauses, whileOpen]
      .flatMap((end) => overdue(before(end), contract, Infinity, true))
      .map((each) => ({ ...each, kind: 'overdue' })),
  ];
}
