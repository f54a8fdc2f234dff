// docs/reference/contract.md, stage-file.md and pipeline.md
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keySections, yamlBlock } from './keys.ts';
import { page, ROOT } from './page.ts';

function settingsPage(title, format, lead, afterExample) {
  const schema = JSON.parse(readFileSync(join(ROOT, `schemas/${format}.schema.json`), 'utf8'));
  return page(title, [
    `${schema.description} ${lead}`,
    yamlBlock(schema.examples[0]),
    ...afterExample(schema.examples),
    ...keySections(schema),
  ]);
}

export const contractPage = () =>
  settingsPage('The contract', 'contract', 'Most contracts need only these six keys:', () => [
    'This says that each order comes out once, with a `total` and otherwise unchanged. If your stage drops or splits messages, add [`kind`](#kind). [`stagecheck init`](commands.md#init) drafts a contract from real traffic.',
    'A **schema** is a [JSON Schema](schemas.md), given as a file, as `FILE#/pointer`, or in place. A **pointer** is a JSON Pointer to a field, such as `/user/id`. In `reads`, `writes`, `volatile` and `redact`, `*` matches any one key or index, and `""` is the whole message. A **law** is one of the [checks](laws.md) that `stagecheck check` makes. Paths are relative to the contract.',
  ]);

export const stageFilePage = () =>
  settingsPage(
    'The stage file',
    'stage',
    'Most stage files need `contract`, `run` and little else:',
    (examples) => [
      'By default, the stage reads one JSON message from each line of stdin, and writes one on each line of stdout. For a broker, HTTP or files, set [`input`](#input) and [`output`](#output), and pass their addresses with the [`${…}` placeholders](#env):',
      yamlBlock(examples[1]),
      'Paths are relative to the stage file.',
    ],
  );

export const pipelinePage = () =>
  settingsPage(
    'The pipeline file',
    'pipeline',
    'This one is a chain of three stages, with one consumer at its end:',
    () => [
      'Give the file to [`stagecheck check`](commands.md#check), or start a scenario with `Given the "social" pipeline`. Paths are relative to the pipeline file.',
    ],
  );
