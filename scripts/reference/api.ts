// docs/reference/api.md: the interfaces that the package exports, with their comments, as the source has them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fenced, page, ROOT } from './page.ts';

const SECTIONS = {
  'stage(this)': { 'gherkin/api-types': ['StageApi', 'ServiceApi', 'ServiceCall', 'ResourceApi'] },
  check: { 'api/check': ['CheckOptions'] },
  checkInMemory: { 'api/testing': ['InMemoryCheck'] },
  defineLaw: { 'engine/users-law': ['UsersLaw', 'LawSession', 'PlainTrial', 'PlainMessage'] },
  defineFormat: { 'io/formats/format': ['FormatDefinition', 'FormatContext', 'Framing'] },
  defineResource: { 'contract/resources': ['Resource'], 'plugins/workspace': ['Workspace', 'HowToRun'] },
  defineTransport: {
    'io/transports/transport': ['Transport', 'Channel', 'Delivery', 'Facts', 'Traits'],
    'io/transports/broker': ['Broker', 'Recipe'],
  },
};

function interfaceIn(file, name) {
  const source = readFileSync(join(ROOT, `src/${file}.ts`), 'utf8');
  const comment = String.raw`(?:/\*\*(?:(?!\*/)[^])*\*/\n)?`;
  const [text] = new RegExp(String.raw`^${comment}export interface ${name}\b[^]*?^}`, 'm').exec(source);
  return text.replace('export ', '').replace(/^ *\/\/ biome-ignore.*\n/gm, '');
}

export const apiPage = () =>
  page('The JavaScript API', [
    'Import `checkInMemory` from `stagecheck/testing`, and all else from `stagecheck`. [Extending stagecheck](../guides/extending.md) has examples.',
    ...Object.entries(SECTIONS).flatMap(([heading, files]) => [
      `## \`${heading}\``,
      fenced(
        'ts types',
        Object.entries(files)
          .flatMap(([file, names]) => names.map((name) => interfaceIn(file, name)))
          .join('\n\n'),
      ),
    ]),
  ]);
