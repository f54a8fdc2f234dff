import assert from 'node:assert/strict';
import { test } from 'node:test';
import { studyPage } from '../../src/tools/load/page.ts';
import { studyLines } from '../../src/tools/load/terminal.ts';

test('a load report leads with its verdict, and marks the target and where sending stopped', () => {
  const timeline = [0, 1, 2, 3, 4].map((seconds) => ({
    seconds,
    done: 25 * seconds,
    backlog: 9,
    stages: [],
  }));
  const study = {
    name: 's',
    verdict: 'fail',
    load: { rate: 40 },
    origin: 'the examples',
    figures: {
      messages: 100,
      seconds: 4,
      sendingSeconds: 2,
      throughput: 25,
      latency: { unknown: 'no id' },
      backlog: { peak: 50, isGrowing: true },
      harness: { busy: 0.1 },
      stages: [],
      timeline,
    },
    notes: [],
  };
  assert.equal(studyLines(study)[0], 'Fail. It cannot keep up with 40 a second, and finished 25 a second.');
  const page = studyPage(study);
  assert.match(page, /<\/h1>\n<p class="verdict bad">.*Fail/);
  const numberIn = (pattern) => pattern.exec(page)[1];
  assert.equal(numberIn(/y="([\d.]+)"[^>]*>target 40</), numberIn(/y="([\d.]+)"[^>]*>40</));
  assert.equal(numberIn(/x="([\d.]+)"[^>]*>sending stopped/), numberIn(/x="([\d.]+)"[^>]*>2 s</));
});
