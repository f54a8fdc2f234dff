// Runs the stages of examples/crawler as they would be deployed: joined by Kafka's topics, with nothing in between.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../src/io/transports/connect.ts';
import { project, ROOT } from '../../test/support/cli.ts';
import { endpointOn } from '../../test/support/endpoints.ts';
import { SEEDS, startWeb } from './web.ts';

/** Each stage reads the topic that has its name. */
const STAGES = {
  frontier: { OUT: 'fetch' },
  fetch: { OUT: 'parse' },
  parse: { OUT: 'spool', LINKS: 'frontier', GRAPH: 'graph' },
  spool: {},
};
/** The data sink takes nothing between these shares of the crawl. */
const STALL = { from: 0.3, to: 0.5 };
const [SAMPLE_MS, PATIENCE_SAMPLES] = [1000, 60];

function fail(error) {
  throw error;
}

export async function crawl({ depth, inFlight, pages }) {
  const web = await startWeb();
  const topics = {};
  for (const name of [...Object.keys(STAGES), 'graph', 'errors']) {
    const endpoint = await endpointOn('kafka');
    topics[name] = { ...endpoint, channel: await connect(endpoint, fail) };
    await topics[name].channel.create();
  }
  const stages = Object.entries(STAGES).map(([name, outputs]) => {
    const { host, port, group } = topics[name];
    const wires = Object.entries({ IN: name, ERRORS: 'errors', ...outputs });
    const env = {
      ...Object.fromEntries(wires.map(([variable, topic]) => [variable, topics[topic].name])),
      ...{ BROKERS: `${host}:${port}`, GROUP: group, FOLDER: project() },
      ...{ WEB_URL: web.url, IN_FLIGHT: inFlight, MAX_DEPTH: depth },
    };
    const program = join(ROOT, 'examples/crawler/stages', name, `${name}.mjs`);
    const child = spawn(process.execPath, [program], { env, stdio: ['ignore', 'pipe', 'inherit'] });
    process.on('exit', () => child.kill('SIGKILL'));
    return { name, child, closed: once(child, 'close') };
  });

  const sinks = { data: [], graph: [], errors: [] };
  const data = createInterface(stages.at(-1).child.stdout).on('line', (line) => sinks.data.push(line));
  for (const name of ['graph', 'errors'])
    await topics[name].channel.receive((delivery) => {
      sinks[name].push(String(delivery.bytes));
      delivery.acknowledge();
    }, 5000);

  const facts = () => Promise.all(stages.map(({ name }) => topics[name].channel.facts()));
  const requireRunning = () => {
    for (const { name, child } of stages)
      if (child.exitCode !== null || child.signalCode) throw new Error(`${name} has ended`);
  };
  for (; !(await facts()).every(({ consumers }) => consumers); await sleep(100)) requireRunning();

  const started = performance.now();
  await topics.frontier.channel.send(
    SEEDS.map((url) => ({ bytes: Buffer.from(JSON.stringify({ url, depth: 0 })) })),
  );
  const timeline = [];
  for (let [isDone, stillFor] = [false, 0]; !isDone; await sleep(SAMPLE_MS)) {
    requireRunning();
    const [frontier, fetch, parse, spool] = (await facts()).map(({ waiting }) => waiting);
    const [served, parsed, delivered] = [web.served.length, sinks.graph.length, sinks.data.length];
    const seconds = (performance.now() - started) / 1000;
    const spooled = Math.max(0, parsed - delivered);
    stillFor =
      timeline.at(-1)?.served === served && timeline.at(-1).delivered === delivered ? stillFor + 1 : 0;
    timeline.push({ seconds, frontier, fetch, parse, spooled, served, delivered, inFlight: web.inFlight });
    if (served > STALL.from * pages && served < STALL.to * pages) data.pause();
    else data.resume();
    const isComplete = delivered + sinks.errors.length >= pages && frontier + fetch + parse + spool === 0;
    isDone = isComplete || stillFor > PATIENCE_SAMPLES;
  }

  for (const { child } of stages) child.kill('SIGTERM');
  const statuses = await Promise.all(stages.map(async ({ closed }) => (await closed)[0]));
  for (const name of ['graph', 'errors']) await topics[name].channel.drain();
  for (const { channel } of Object.values(topics)) await channel.remove().then(channel.close);
  web.stop();
  return { web, sinks, timeline, statuses };
}
