import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project, stagecheck } from '../support/cli.ts';

export const CONTRACT = `stage: stamp
description: Marks each order as seen.
input: order.schema.json
id: /id
reads: [/note]
writes: [/seen]
examples: [orders.ndjson]
waive: { idempotent: "it stamps twice" }
`;

export const FEATURE = `Feature: Stamping
  Every order gets a stamp.

  Scenario: An order is stamped
    Given the "stamp" stage
    When upstream sends:
      """
      {"id": 9007199254740993}
      """
    Then downstream receives:
      """
      {"id": 9007199254740993, "seen": true}
      """

  Scenario Outline: Each order comes out
    Given the "stamp" stage
    When upstream sends:
      | id   |
      | <id> |
    Then downstream receives 1 message

    Examples:
      | id |
      | 1  |
      | 2  |
`;

export const STAMP = `sed 's/}$/,"seen":true}/'\n`;

/** A small project: one contract with a sound stage and a faulty one, and a second contract in a pipeline with it. */
export function shop(extra = {}) {
  return project({
    'contracts/stamp.contract.yaml': CONTRACT,
    'contracts/relay.contract.yaml': 'stage: relay\ninput: order.schema.json\nreads: [/seen]\n',
    'contracts/shop.pipeline.yaml': 'pipeline: shop\nstages: [stamp, relay]\n',
    'contracts/order.schema.json': {
      type: 'object',
      required: ['id'],
      properties: { id: { $ref: 'id.schema.json' }, note: { type: 'string' }, seen: { type: 'boolean' } },
    },
    'contracts/id.schema.json': '{"type": "integer", "maximum": 9223372036854775807}',
    'contracts/orders.ndjson': '{"id":1,"note":"a"}\n{"id":2}\n',
    'stages/stamp/stage.yaml': 'contract: stamp\nrun: sh stamp.sh\n',
    'stages/stamp/stamp.sh': '. ../shared.sh\n',
    'stages/shared.sh': STAMP,
    'stages/stamp-new/stage.yaml': 'contract: stamp\nrun: cat\n',
    'stages/relay/stage.yaml': 'contract: relay\nrun: cat\n',
    'features/stamp.feature': FEATURE,
    ...extra,
  });
}

export function inside(cwd, ...args) {
  return stagecheck(args, { cwd });
}

export function spec(root, name) {
  return readFileSync(join(root, 'reports/specs', name), 'utf8');
}

export function allSpecs(root) {
  const names = readdirSync(join(root, 'reports/specs'), { recursive: true }).filter((name) =>
    name.endsWith('.md'),
  );
  return Object.fromEntries(names.sort().map((name) => [name, spec(root, name)]));
}

/** The other cells of each table row whose first cell holds `label`. */
export function rows(markdown, label) {
  return markdown
    .split('\n')
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    )
    .filter(([first]) => first?.includes(label))
    .map((cells) => cells.slice(1));
}

export const NASTY =
  '<script>alert(1)</script> a|b `c` ``` [x](javascript:y) *z* https://t.example "q" &amp; ]]>';

/** A project with markup in every place where its author's text is shown. */
export function nastyProject() {
  return project({
    'contracts/odd.contract.json': {
      stage: 'odd',
      description: `# ${NASTY}`,
      input: { properties: { [NASTY]: { description: NASTY, pattern: '^(a|b\\|`)$' } } },
      reads: [`/${NASTY.replaceAll('/', '~1')}`, '/../../up'],
      services: { [NASTY]: { env: 'ODD_URL' } },
      waive: { ordered: NASTY },
    },
    'contracts/odd.pipeline.json': { pipeline: 'odd', description: NASTY, stages: ['odd'] },
    'stages/odd/stage.json': { contract: 'odd', run: 'cat', description: NASTY },
    'features/odd.feature': `Feature: ${NASTY}
  ${NASTY}
  Scenario: ${NASTY}
    Given the "odd" stage
    When upstream sends:
      """
      {"text": ${JSON.stringify(NASTY)}}
      """
    Then downstream receives the messages unchanged
  Scenario: It fails
    Given the "odd" stage
    When upstream sends:
      """
      {"text": ${JSON.stringify(NASTY)}}
      """
    Then downstream receives nothing
`,
  });
}
