import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellWords } from '../../src/contract/stage.ts';
import { CLI, environment, needs, project, stagecheck } from '../support/cli.ts';
import { feature, oneStage } from '../support/stages.ts';

const PROMPT = /the rest\? |Reason: /g;

/** Runs stagecheck on a pseudo-terminal, and types each answer when it is asked for. One too many questions ends the input. */
async function atTerminal(args, answers, { cwd, env, thinkingMs = 0 }) {
  const command = shellWords([process.execPath, CLI, ...args]);
  const child = spawn('script', ['-qec', command, '/dev/null'], { cwd, env: environment(env) });
  let [screen, asked] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', async (chunk) => {
    screen += chunk;
    if ((screen.match(PROMPT)?.length ?? 0) === asked) return;
    const answer = answers[asked++];
    if (asked === 1) await sleep(thinkingMs);
    child.stdin.write(answer === undefined ? '\x04' : `${answer}\n`);
  });
  const [code] = await once(child, 'close');
  return { code, screen, asked };
}

const onLinux = process.platform === 'linux' ? needs('script') : { skip: "needs util-linux's script" };

test('a person passes, drops, edits and rejects, and may take their time', onLinux, async () => {
  const hostile = '$(touch hacked) \\u001b[2J\u009b';
  const cwd = project({
    ...oneStage({ contract: { kind: 'filter' } }),
    'editor.sh': `if grep -q oops "$2"; then sed -i 's/oops/"new"/' "$2"; else sed -i 's/"old"/oops/' "$2"; fi`,
    'features/a.feature': feature({
      all: [
        `When upstream sends: >> {"id":1} // {"id":2} // {"id":3,"text":"old","more":"${hostile}"} // {"id":4} // {"id":5} // {"id":6}`,
        `Then downstream receives: >> {"id":1} // {"id":3,"text":"new","more":"${hostile}"} // {"id":5} // {"id":6}`,
        'And the error store holds: >> {"id":4}',
        'And the reason mentions "looks odd"',
      ],
    }),
  });
  const answers = ['p', 'what', 'd', 'e', 'e', 'r', 'looks odd', 'a'];
  const { code, screen, asked } = await atTerminal(
    ['test', '--stage', 's=person', '--timeout', '100ms'],
    answers,
    {
      cwd,
      env: { VISUAL: 'sh editor.sh --wait' },
      thinkingMs: 400,
    },
  );
  assert.equal(code, 0, screen);
  assert.equal(asked, answers.length);
  assert.match(screen, /Line 3: not JSON/);
  assert.ok(screen.includes('\r\x1b[K\r\ns, message 1:'), 'the progress bar is cleared first');
  assert.ok(
    screen.includes('\\u001b[2J\\u009b') && !screen.includes('\x1b[2J') && !screen.includes('\u009b'),
  );
  assert.ok(!existsSync(join(cwd, 'hacked')));
});

test('a failure, or a law that runs the stage again, asks nothing twice', onLinux, async () => {
  const files = oneStage({ stage: { run: undefined, person: true, format: 'xml' } });
  const sends = 'When upstream sends: >> {"id":1,"text":"some words"} // {"id":2}';
  const cwd = project({
    ...files,
    'features/a.feature': feature({
      loses: [sends, 'Then no message is lost'],
      repeats: [sends, 'Then a second run gives the same result'],
    }),
  });
  const { code, screen, asked } = await atTerminal(['test'], ['d', 'p', 'p', 'p'], { cwd });
  assert.equal(code, 1, screen);
  assert.equal(asked, 4, screen);
  assert.match(screen, /<message><id>2<\/id><\/message>/);
  assert.match(screen, /1 passed, 1 failed/);
});

test('with no terminal, that is said', async () => {
  const { code, output } = await stagecheck(['check', 's', '--stage', 's=person', '--law', 'no-loss'], {
    cwd: project(oneStage()),
  });
  assert.equal(code, 2);
  assert.match(output, /played by a person, and there is no terminal/);
});
