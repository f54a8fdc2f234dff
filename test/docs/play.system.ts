// The player of pages must pass a true page and fail each kind of false one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { blocksIn } from './pages.ts';
import { playBlocks } from './play.ts';

const block = (info, ...lines) => [`\`\`\`${info}`, ...lines, '```\n'].join('\n');
const played = (...blocks) => playBlocks(blocksIn('page.md', blocks.join('\n')));

test('a true page passes', () =>
  played(
    block('text title="a/b.txt"', 'old'),
    block('console', '$ cd a && export N=4', '$ cat b.txt', 'old'),
    block('text title="a/b.txt"', 'new in 1.5 s, seed 12'),
    block('console', '$ cat b.txt', 'new in 20 ms, seed 7', '$ seq \\', '  $N', '1', '...', '4'),
    block('js title="a/c.mjs"', "import { defineLaw } from 'stagecheck';", 'console.log(typeof defineLaw);'),
    block('console exit=2', '$ node c.mjs', 'fun...n', '$ npx stagecheck chekc'),
  ));

for (const [fault, info, lines, complaint] of [
  ['a line that is not printed', 'console', ['$ seq 3', '4'], /did not print/],
  ['a part of a line', 'console', ['$ echo 12', '1'], /did not print/],
  ['lines out of order', 'console', ['$ seq 3', '3', '...', '1'], /did not print/],
  ['a gap that is not marked', 'console', ['$ seq 3', '1', '3'], /did not print/],
  ['a failure that is not marked', 'console', ['$ false | cat'], /exited with 1/],
  ['a failure before the last command', 'console exit=1', ['$ false', '$ false'], /exited with 1/],
  ['a pass that is marked as a failure', 'console exit=1', ['$ true'], /exited with 0/],
]) {
  test(`${fault} fails the page`, () => assert.rejects(played(block(info, ...lines)), complaint));
}
