import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const FROM_PYPI = ['csvkit==2.2.0', 'duckdb==2.0.1', 'pandas==3.1.2'];
const FROM_NPM = ['pino-pretty@13.2.0', 'pino-to-ecs@0.2.0'];

/** Installs the tools into `folder`, and gives the PATH that finds them. It needs apt, Python and jq. */
export function install(folder: string): string {
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: folder, stdio: ['ignore', 'ignore', 'inherit'] });
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, 'venv'))) run('python3', '-m', 'venv', 'venv');
  run('venv/bin/pip', 'install', '--disable-pip-version-check', ...FROM_PYPI);
  run('npm', 'install', '--prefix', '.', '--no-audit', ...FROM_NPM);
  // Unpacked rather than installed, so that no root is needed.
  if (!existsSync(join(folder, 'miller')))
    run('sh', '-c', 'apt-get download miller && dpkg -x miller_*.deb miller');
  const programs = ['venv/bin', 'node_modules/.bin', 'miller/usr/bin'].map((each) => join(folder, each));
  return [...programs, process.env.PATH].join(delimiter);
}
