// A Docker engine of the test's own, in a network namespace of its own, with images made from local files.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { findOnPath } from '../../src/rig/platform/programs.ts';
import { needs, project } from '../support/cli.ts';

export const NEEDS_ENGINE =
  process.getuid() === 0 || process.env.CI
    ? needs('dockerd', 'unshare', 'ip', 'busybox', 'jq', 'redis-server')
    : { skip: 'needs root, for dockerd' };

/** Runs the calling test file again in a new network namespace, and ends with it. */
export function enterNamespace() {
  if (process.env.STAGECHECK_TEST_NAMESPACE) return execFileSync('ip', ['link', 'set', 'lo', 'up']);
  const command = [process.execPath, ...process.execArgv, process.argv[1]];
  const env = { ...process.env, STAGECHECK_TEST_NAMESPACE: 'entered' };
  process.exit(spawnSync('unshare', ['--net', ...command], { env, stdio: 'inherit' }).status ?? 1);
}

export async function until(condition, what) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(20))
    assert.ok(Date.now() < deadline, `waited in vain for ${what}`);
}

export async function startEngine() {
  const folder = mkdtempSync(join(tmpdir(), 'engine-'));
  const [socketPath, logFile] = [join(folder, 'docker.sock'), join(folder, 'log')];
  // A home of its own, so that no settings lead to another engine.
  const env = {
    HOME: folder,
    DOCKER_CONFIG: folder,
    DOCKER_HOST: `unix://${socketPath}`,
    // Inside a container, testcontainers would pull an image to look for the host.
    TESTCONTAINERS_HOST_OVERRIDE: '127.0.0.1',
  };
  const bare = { PATH: process.env.PATH, ...env };
  const log = openSync(logFile, 'w');
  const places = [
    '--data-root',
    `${folder}/data`,
    '--exec-root',
    `${folder}/exec`,
    '--pidfile',
    `${folder}/pid`,
  ];
  const daemon = spawn('dockerd', [...places, '-H', env.DOCKER_HOST, '--iptables=false', '--ip-masq=false'], {
    env: bare,
    stdio: ['ignore', log, log],
  });
  const exited = once(daemon, 'exit');
  process.on('exit', () => daemon.kill());
  const ask = async (path) => json((await once(get({ socketPath, path, agent: false }), 'response'))[0]);
  await until(() => {
    assert.equal(daemon.exitCode, null, readFileSync(logFile, 'utf8'));
    return ask('/version').catch(() => false);
  }, 'dockerd');

  return {
    env,
    containers: () => ask('/containers/json?all=true'),
    images: async () => (await ask('/images/json?all=true')).map(({ Id }) => Id).sort(),
    /** An image of BusyBox and these programs, with their libraries. */
    importImage(name, programs, ...changes) {
      const root = project();
      mkdirSync(join(root, 'bin'));
      for (const program of ['busybox', ...programs]) {
        const file = findOnPath(program);
        cpSync(file, join(root, 'bin', program), { dereference: true });
        for (const library of String(spawnSync('ldd', [file]).stdout).match(/\/\S+/g) ?? [])
          cpSync(library, join(root, library), { dereference: true });
      }
      for (const applet of ['sh', 'cat', 'env', 'head', 'sleep', 'wget', 'yes'])
        execFileSync('ln', ['-s', 'busybox', join(root, 'bin', applet)]);
      const input = execFileSync('tar', ['-C', root, '--mode=a+rX', '-c', '.'], { maxBuffer: 2 ** 28 });
      execFileSync('docker', ['import', ...changes.flatMap((each) => ['-c', each]), '-', name], {
        input,
        env: bare,
      });
    },
    async stop() {
      daemon.kill();
      await exited;
      // The engine leaves the host's network mounted here.
      spawnSync('umount', [`${folder}/exec/netns/default`]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
