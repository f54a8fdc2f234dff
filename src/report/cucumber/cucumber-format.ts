import { devNull } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import {
  type IRunConfiguration,
  type ISupportCodeLibrary,
  loadConfiguration,
  runCucumber,
} from '@cucumber/cucumber/api';
import type { Envelope } from '@cucumber/messages';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { nowhere } from './silence.ts';

const REPLAY_FORMAT = pathToFileURL(join(PACKAGE_ROOT, 'dist/src/report/cucumber/replay-format.js')).href;

/**
 * Writes messages in a format of Cucumber's, or in a user's own. Cucumber sets up a format only for a run, so this is a dry
 * run of no features, during which the messages are replayed. `support` has the steps and hooks that they refer to, if any.
 */
export async function writeCucumberFormat(
  name: string,
  envelopes: Envelope[],
  stdout: Writable,
  support?: ISupportCodeLibrary,
): Promise<void> {
  // With no paths at all, Cucumber would look for features and step files in their usual places.
  const provided = { paths: ['no-features.feature'], import: ['no-step-files'], dryRun: true };
  const options = { envelopes } as unknown as IRunConfiguration['formats']['options'];
  const environment = { stdout, stderr: nowhere };
  const { runConfiguration } = await loadConfiguration({ file: false, provided }, environment);
  await runCucumber(
    {
      ...runConfiguration,
      support: support ?? runConfiguration.support,
      formats: { stdout: name, files: { [devNull]: REPLAY_FORMAT }, options, publish: false },
    },
    environment,
  );
}
