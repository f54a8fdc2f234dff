import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs, project, report, stagecheck } from '../support/cli.ts';
import { feature, oneStage } from '../support/stages.ts';
import { assertHeld } from '../transports/wired.ts';
import { hits, orders } from './orders.ts';

const check = (files, ...laws) =>
  report(['check', '--seed', '1', ...laws.flatMap((law) => ['--law', law])], { cwd: project(files) });

async function runFeature(files, scenarios) {
  const cwd = project({ ...files, 'features/a.feature': feature(scenarios, '') });
  const result = await report(['test'], { cwd });
  return Object.fromEntries(result.scenarios.map((each) => [each.name, each]));
}

test('a sound XML stage keeps the laws, and what XML cannot carry is told', needs('python3'), async () => {
  const laws = ['conforms', 'no-loss', 'passthrough', 'framing', 'error-store'];
  const result = await check(orders({ stage: { format: 'xml:{urn:shop}order' } }), ...laws);
  assertHeld(result, ...laws);
  assert.match(result.notes.join('\n'), /null: XML has no null/);
});

test('damage to XML is caught, and shown as it went over the wire', needs('python3'), async () => {
  const twins = {
    elements: ['passthrough', /^<order id="-?\d+"><(\w+)/],
    attributes: ['passthrough', /^<order id="-?\d+" \w+=/],
    rounds: ['passthrough', /^<order id="-?\d{16,}"/],
    accents: ['passthrough', /[^ -~]/],
    ampersand: ['conforms', /&amp;/],
    record: ['error-store', /^not xml$/],
  };
  const stages = Object.keys(twins).map((fault) => [
    `stages/${fault}/stage.json`,
    { ...orders()['stages/total/stage.json'], run: `python3 -S ../total/total.py ${fault}` },
  ]);
  const steps = (fault, [law]) => [
    `Given the "${fault}" stage`,
    law === 'error-store'
      ? 'When upstream sends the raw line: >> not xml'
      : 'When upstream sends 150 generated messages',
    `Then ${{ passthrough: 'everything that the stage does not write passes through', conforms: 'every output fits the contract', 'error-store': 'the error store holds the message' }[law]}`,
  ];
  const named = await runFeature(
    { ...orders(), ...Object.fromEntries(stages) },
    Object.fromEntries(Object.entries(twins).map(([fault, twin]) => [fault, steps(fault, twin)])),
  );
  for (const [fault, [law, sent]] of Object.entries(twins)) {
    const [found] = named[fault].counterexamples;
    assert.equal(found?.law, law === 'error-store' ? 'expectation' : law, `${fault}: ${named[fault].reason}`);
    assert.ok(
      found.input.some((line) => sent.test(line)),
      `${fault}: ${found.input}`,
    );
  }
  assert.match(named.ampersand.reason, /not a message in XML/);
});

test('awk turns text into JSON, and its twin that does not escape is caught', needs('awk'), async () => {
  const laws = ['conforms', 'no-loss', 'framing', 'error-store'];
  assertHeld(await check(hits(), ...laws), ...laws);
  const sloppy = await check(hits('-v sloppy=1'), 'conforms');
  assert.deepEqual(sloppy.broken, ['conforms']);
  assert.match(sloppy.law('conforms').counterexamples[0].input[0], /^(GET|POST) \/.*["\\]/);
});

test('a command is given its format, in check and in replay', async () => {
  const cwd = project({
    'relay.json': { stage: 'relay', input: {} },
    'a.log': '42\r\n\r\n  {"a": "padded"}  \r\n',
  });
  const run = (words, ...command) =>
    stagecheck([...words, '--message-format', 'text', '--', ...command], { cwd, env: { LC_ALL: 'C' } });
  const law = ['check', 'relay.json', '--law', 'passthrough', '--seed', '1'];
  assert.equal((await run(law, 'sed', '')).code, 0);
  const trimming = await run(['replay', 'relay.json', 'a.log'], 'sed', 's/ *$//');
  assert.equal(trimming.code, 1, trimming.output);
  assert.match(trimming.stdout, /✗ passthrough.*Repeat:.*--message-format text/s);
});

test('features speak XML, text or JSON, in pipelines too', needs('python3', 'awk'), async () => {
  const total = 'Given the "total" stage';
  const order = '<order id="7"><item gift="true"><count>2</count></item></order>';
  const named = await runFeature(
    {
      ...orders(),
      ...hits(),
      'contracts/relay.contract.json': { stage: 'relay', input: { type: 'object' } },
      'stages/relay/stage.json': { contract: 'relay', run: 'cat', format: 'xml:order' },
      'stages/liar/stage.json': { contract: 'relay', run: `sed 's/.*/{"@id":"7"}/'`, format: 'xml:order' },
      'stages/cdata/stage.json': { contract: 'relay', run: 'grep CDATA', format: 'xml:order' },
      'orders.xml': `<?xml version="1.0"?>\n<orders>\n${order}\n<order id="8"/>\n</orders>\n`,
    },
    {
      xml: [
        total,
        'When upstream sends: >> <order id="7"> //   <item><count>2</count></item> // </order>',
        'Then downstream receives: >> <order id="7"><total>2</total><item><count>2</count></item></order>',
      ],
      pipeline: [
        'Given the stages "total, relay"',
        `When upstream sends: >> ${order}`,
        'Then downstream receives: >> {"@id":7,"item":[{"@gift":true,"count":2}],"total":2}',
      ],
      spelling: [
        'Given the "cdata" stage',
        'When upstream sends: >> <order><a><![CDATA[x]]></a></order>',
        'Then downstream receives: >> {"a":"x"}',
      ],
      stored: [
        total,
        'When upstream sends: >> {"@id":1,"item":[{"count":"many"}]}',
        'Then the error store holds: >> <order id="1"><item><count>many</count></item></order>',
      ],
      file: [
        total,
        'When upstream sends the messages in "orders.xml"',
        'Then downstream receives 2 messages',
      ],
      replay: [total, 'When upstream replays the traffic in "orders.xml"', 'Then no message is lost'],
      text: [
        'Given the "hits" stage',
        'When upstream sends: >> GET /a 200 // 42',
        'Then downstream receives: >> {"path":"/a","status":200}',
        'And the error store holds: >> 42',
      ],
      rival: [
        'Given the "relay" stage',
        'And it replaces the command: >> sed "s/&#10;/\\&#xA;/"',
        'When upstream sends: >> {"a":"two\\nlines"}',
        'Then it does the same as what it replaces',
      ],
      liar: [
        'Given the "liar" stage',
        'When upstream sends: >> <order id="7"/>',
        'Then downstream receives 1 message',
      ],
      uncarried: [
        total,
        'When upstream sends: >> {"@id":1,"item":[],"note":null}',
        'Then no message is lost',
      ],
    },
  );
  const { liar, uncarried, ...sound } = named;
  for (const [name, { status, reason }] of Object.entries(sound))
    assert.equal(status, 'passed', `${name}: ${reason}`);
  assert.equal(Object.keys(sound).length, 8);
  assert.match(liar.reason, /not a message in XML/);
  assert.match(uncarried.reason, /XML cannot carry null at \/note/);
});

test('XML on several lines is one message in a reply', async () => {
  const server = `
    import { createServer } from 'node:http';
    import { text } from 'node:stream/consumers';
    createServer(async (request, response) => {
      const isXml = request.headers['content-type'].startsWith('application/xml');
      response.end(isXml ? '<?xml version="1.0"?>\\n' + (await text(request)).replaceAll('><', '>\\n  <') : '');
    }).listen(process.env.PORT, '127.0.0.1');`;
  const stage = {
    run: 'exec node stage.mjs',
    input: 'http',
    output: 'reply',
    format: 'xml',
    env: { PORT: '${input.port}' },
  };
  const { reply } = await runFeature(oneStage({ stage, code: server }), {
    reply: [
      'Given the "s" stage',
      'When upstream sends: >> {"id":1,"text":"a & b"}',
      'Then downstream receives: >> {"id":1,"text":"a & b"}',
    ],
  });
  assert.equal(reply.status, 'passed', reply.reason);
});
