// The files that are made from the product's own declarations. To write them: npm run reference
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { apiPage } from './api.ts';
import { commandsPage } from './commands.ts';
import { CONTRACT_SCHEMA, contractSchema } from './contract-schema.ts';
import { formatsPage } from './formats.ts';
import { lawFeatures, lawsPage } from './laws.ts';
import { ROOT } from './page.ts';
import { contractPage, pipelinePage, stageFilePage } from './settings.ts';
import { stepsPage } from './steps.ts';
import { transportsPage } from './transports.ts';

export const PAGES = {
  'docs/reference/contract.md': contractPage(),
  'docs/reference/stage-file.md': stageFilePage(),
  'docs/reference/pipeline.md': pipelinePage(),
  'docs/reference/steps.md': stepsPage(),
  'docs/reference/commands.md': commandsPage(),
  'docs/reference/transports.md': transportsPage(),
  'docs/reference/formats.md': formatsPage(),
  'docs/reference/api.md': apiPage(),
  ...lawFeatures(),
  'docs/reference/laws.md': lawsPage(),
};

if (process.argv[1] === import.meta.filename) {
  for (const [path, text] of Object.entries(PAGES)) writeFileSync(join(ROOT, path), text);
  writeFileSync(join(ROOT, CONTRACT_SCHEMA), JSON.stringify(contractSchema(), null, 2));
}
