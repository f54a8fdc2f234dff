import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project, report } from '../support/cli.ts';

/** Copies each message, and misbehaves as the message tells it to. It notes its start and each message in a file. */
const STAGE = `
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
const note = (what) => appendFileSync('../../seen.log', process.pid + ' ' + what + '\\n');
const call = () => fetch(process.env.AUDIT + '/audit').then((response) => response.status);
note('start');
let count = 0;
BEFORE
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const answer = (more) => console.log(JSON.stringify({ ...message, ...more }));
  note(message.id);
  count++;
  if (message.do === 'crash') process.exit(3);
  if (message.do === 'repeat-late') setTimeout(answer, 300);
  if (message.do === 'call-twice') globalThis.owesCall = true;
  else if (globalThis.owesCall && /^[a-z]$/.test(message.id)) globalThis.owesCall = !(await call());
  if (message.do?.startsWith('call')) answer({ status: await call() });
  else answer(message.do === 'count' ? { count } : {});
}
if (globalThis.owesCall) await call();
`;

export function scenario(name, sent, received = sent, { before = '', after = '' } = {}) {
  const docString = (value) => `"""\n${JSON.stringify(value)}\n"""`;
  return `Scenario: ${name}
Given the "copy" stage
${before}
When upstream sends:
${docString(sent)}
Then downstream receives:
${docString(received)}
${after}
`;
}

export const sound = (...ids) => ids.map((id) => scenario(id, { id }));

export async function runSuite(
  scenarios,
  { stage = {}, contract = {}, before = '', files = {}, args = [] } = {},
) {
  const cwd = project({
    'contracts/message.schema.json': {
      type: 'object',
      required: ['id'],
      properties: { id: { type: 'string' } },
    },
    'contracts/copy.contract.json': {
      stage: 'copy',
      input: 'message.schema.json',
      id: '/id',
      writes: ['/count', '/status'],
      ...contract,
    },
    'stages/copy/stage.json': { contract: 'copy', run: 'exec node copy.mjs', timeout: '20s', ...stage },
    'stages/copy/copy.mjs': STAGE.replace('BEFORE', before),
    'features/a.feature': `Feature: Copies\n${scenarios.join('\n')}`,
    ...files,
  });
  const result = await report(['test', ...args], { cwd });
  const seen = readFileSync(join(cwd, 'seen.log'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
  return {
    ...result,
    cwd,
    failed: result.scenarios.filter(({ status }) => status !== 'passed').map(({ name }) => name),
    notes: result.notes.join('\n'),
    pids: seen.filter(([, what]) => what === 'start').map(([pid]) => Number(pid)),
    /** The ids that the stage was sent, without those of fences. */
    ids: seen.map(([, what]) => what).filter((what) => /^[a-z]$/.test(what)),
  };
}
