// Figures and verdicts that need no stage.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { inclusionOf } from '../../src/tools/diff/schemas/inclusion.ts';
import { FindingsSoFar } from '../../src/tools/replay/findings-so-far.ts';
import { graph, stagesProject } from '../graphs/stages.ts';
import { project, run, stagecheck } from '../support/cli.ts';
import { oneStage } from '../support/stages.ts';

test('diff sees a change of content beside listed values', () => {
  const inside = (schema) => ({ type: ['object'], properties: { a: schema } });
  const encoded = (contentEncoding, listed = { enum: ['00', '11'] }) => ({ ...listed, contentEncoding });
  for (const [from, to, verdict] of [
    [encoded('base64'), encoded('hex'), 'unknown'],
    [inside({ const: '{}' }), inside({ const: '{}', contentSchema: { required: ['b'] } }), 'unknown'],
    [{ const: { a: '00' } }, inside({ contentMediaType: 'image/png' }), 'unknown'],
    [encoded('hex'), encoded('hex', { enum: ['00', '11', '22'] }), 'compatible'],
    [{ const: 'a b' }, { format: 'iri' }, 'breaking'],
    [{ const: 'urn:a' }, { format: 'iri' }, 'compatible'],
    [encoded('hex'), { enum: ['00', '11'] }, 'compatible'],
    [{ enum: [1] }, encoded('hex', { enum: [1] }), 'compatible'],
    [encoded('hex'), encoded('base64', { const: '00' }), 'breaking'],
  ])
    assert.equal(inclusionOf(from, to).verdict, verdict, JSON.stringify([from, to]));
});

test('a replay counts each stored or lost message, even among twins and where its input is forgotten', () => {
  const subject = subjectOf(new Project(project(oneStage())).stage('s'));
  const sent = (id) => ({ type: 'sent', stage: 0, message: messageFromValue({ id }, `line:${id}`) });
  const stored = (id) => ({ type: 'stored', stage: 0, record: messageFromValue({}), original: { id } });
  const countOf = (...events) => {
    const soFar = new FindingsSoFar(subject);
    soFar.judge(events, undefined, true);
    return soFar.count;
  };
  assert.equal(countOf(...[1, 1, 1, 2].map(sent), ...[1, 1, 1, 2].map(stored)), 4);
  assert.equal(countOf(...[1, 2, 3].map(stored)), 3);
  assert.equal(countOf(...[1, 1, 1].map(sent)), 3);
});

test('edges are not counted as messages', async () => {
  const edges = ['upstream -> a', 'a -> b', 'b -> downstream'];
  const cwd = stagesProject({ a: [], b: [] }, graph('p', ['a', 'b'], edges));
  const { stdout } = await stagecheck(['check', 'contracts/p.pipeline.yaml', '--law', 'fits'], { cwd });
  assert.match(stdout, /1 edge\b.*Pass\. 1 law: 1 held \(/s);
});

test('a soak in which nothing ran fails', async () => {
  const cwd = project({ 'a.test.mjs': "import { test } from 'node:test'; test('once', () => {});" });
  const { code, stderr } = await run(process.execPath, [
    '--import',
    'tsx',
    'bench/soak.ts',
    `${cwd}/a.test.mjs`,
  ]);
  assert.equal(code, 1);
  assert.match(stderr, /No soaked case ran/);
});
