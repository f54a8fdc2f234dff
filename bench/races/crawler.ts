// The crawler example at full size: npm run bench -- crawler. DEPTH=3 makes it small.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { plotImage } from '../../src/tools/load/plot-svg.ts';
import { amount } from '../../src/tools/load/units.ts';
import { ROOT } from '../../test/support/cli.ts';
import { crawl } from '../crawler/crawl.ts';
import { levelsTo, pageAt } from '../crawler/web.ts';

const DEPTH = Number(process.env.DEPTH ?? 5);
const IN_FLIGHT = 1000;
const FOLDER = join(ROOT, 'reports/runs/crawler');
const RATE_SAMPLES = 3;

function assertEachOnce(what: string, found: string[], due: string[]): void {
  const distinct = new Set(found);
  const missing = due.filter((each) => !distinct.has(each));
  assert.equal(missing.length, 0, `${what}: ${missing.length} missing, such as ${missing[0]}`);
  assert.equal(found.length, due.length, `${what}: ${found.length - due.length} too many`);
}

function draw(timeline): void {
  const level = (key) => timeline.map((sample) => [sample.seconds, sample[key]]);
  const rate = (key) =>
    timeline.slice(1).map((sample, at) => {
      const earlier = timeline[Math.max(0, at + 1 - RATE_SAMPLES)];
      return [sample.seconds, (sample[key] - earlier[key]) / (sample.seconds - earlier.seconds)];
    });
  const plots = {
    queues: [
      'Messages waiting',
      { fetch: level('fetch'), frontier: level('frontier'), parse: level('parse'), spool: level('spooled') },
    ],
    rate: [
      'Pages fetched a second, and calls in flight',
      { fetched: rate('served'), 'in flight': level('inFlight') },
    ],
  };
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, 'timeline.json'), JSON.stringify(timeline));
  for (const [file, [title, lines]] of Object.entries(plots)) {
    const series = Object.entries(lines).map(([name, points], stage) => ({ name, stage, points }));
    writeFileSync(
      join(FOLDER, `${file}.svg`),
      plotImage({ title, format: amount, series }, timeline.at(-1).seconds),
    );
  }
}

export async function table() {
  const levels = levelsTo(DEPTH);
  const pages = levels.flatMap((urls, depth) => urls.map((url) => ({ url, depth })));
  const { web, sinks, timeline, statuses } = await crawl({
    depth: DEPTH,
    inFlight: IN_FLIGHT,
    pages: pages.length,
  });
  draw(timeline);

  const peak = (key) => Math.max(...timeline.map((sample) => sample[key]));
  const { seconds } = timeline.at(-1);
  const figures = {
    'Pages fetched': web.served.length,
    [`Pages at depth ${DEPTH}`]: levels.at(-1).length,
    'Tried again after a 503': web.refused.size,
    'In the data sink': sinks.data.length,
    'In the graph sink': sinks.graph.length,
    'In the error sink': sinks.errors.length,
    'Most calls in flight': web.mostInFlight,
    'Most URLs waiting for `fetch`': peak('fetch'),
    'Most documents waiting for the data sink': peak('spooled'),
    Seconds: Math.round(seconds),
    'Pages a second': Math.round(web.served.length / seconds),
  };
  console.log('\n| Figure | Measured |\n| --- | --- |');
  for (const [name, value] of Object.entries(figures))
    console.log(`| ${name} | ${value.toLocaleString('en')} |`);

  const live = pages.filter(({ url }) => !pageAt(url).isGone);
  const gone = pages.filter(({ url }) => pageAt(url).isGone);
  const lines = (messages) => messages.map((message) => JSON.stringify(message));
  assertEachOnce('fetched', web.served, levels.flat());
  assertEachOnce('data', sinks.data, lines(live.map((page) => ({ ...page, title: page.url }))));
  assertEachOnce('graph', sinks.graph, lines(live.map(({ url }) => ({ from: url, to: pageAt(url).links }))));
  assertEachOnce(
    'errors',
    sinks.errors.map((record) => JSON.parse(JSON.parse(record).message).url),
    gone.map(({ url }) => url),
  );
  assert.ok(web.mostInFlight <= IN_FLIGHT, `${web.mostInFlight} calls were in flight`);
  assert.deepEqual(statuses, [0, 0, 0, 0]);
  console.log(`\nEach page was fetched once and reached its sinks once. The plots are in ${FOLDER}.`);
}
