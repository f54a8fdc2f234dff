import { test } from 'node:test';
import { needs } from '../support/cli.ts';
import { gitUrl, install } from './install.ts';
import { assertStagesAreChecked, assertSuitePasses, usersProject } from './users-project.ts';

test(
  'installed from a git URL, it builds itself and runs in ESM and CommonJS projects',
  needs('git'),
  async () => {
    const holding = await install(await gitUrl());
    await assertSuitePasses('npx stagecheck test', holding(usersProject('module')));
    const cwd = holding(usersProject('commonjs'));
    await assertSuitePasses('npx stagecheck test', cwd);
    await assertStagesAreChecked(cwd);
  },
);
