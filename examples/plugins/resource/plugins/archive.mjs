import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { defineLaw, defineResource } from 'stagecheck';

const remove = (path) => rmSync(path, { recursive: true, force: true });

defineResource({
  name: 'archive',
  options: { subfolder: 'Where the files go.' },
  start: ({ folder }, { subfolder = 'files' }) => `${folder}/${subfolder}`,
  env: (path) => ({ path }),
  reset(path) {
    remove(path);
    mkdirSync(path);
  },
  snapshot: (path) => readdirSync(path).sort(),
  faults: { gone: remove, back: (path) => mkdirSync(path) },
});

defineLaw({
  name: 'archived',
  about: 'Each order that is passed on is in the archive.',
  *trials({ messages }) {
    yield {
      inputs: messages,
      judge: ([{ outputs, snapshots }]) =>
        outputs
          .filter(({ value }) => !snapshots.archive.includes(String(value.id)))
          .map(({ value }) => ({ summary: 'An order is not in the archive.', facts: [['id', value.id]] })),
    };
  },
});
