import { join } from 'node:path';
import { loadContract } from '../../src/contract/load-contract.ts';
import { stageForCommand } from '../../src/contract/stage.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { project } from '../support/cli.ts';

export const contractOf = (clauses) =>
  loadContract(join(project({ 'c.json': { stage: 's', input: {}, ...clauses } }), 'c.json'));

export const subjectFor = (contract) => subjectOf(stageForCommand(contract, { shell: '' }, '.'));

export const messageOf = (line) =>
  messageFromBytes(Buffer.from(typeof line === 'string' ? line : JSON.stringify(line)));

/** A run that is written out. Each message is a line, or a value. */
export function historyOf(sent, received) {
  const events = (type, lines) => lines.map((line) => ({ type, stage: 0, message: messageOf(line) }));
  return { events: [...events('sent', sent), ...events('received', received)], log: [], caveats: [] };
}
