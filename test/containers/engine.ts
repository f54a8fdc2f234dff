// A Docker engine of the test's own, in a network namespace of its own, with images made from local files.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { connect, createServer } from 'node:net';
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

const APPLETS = ['sh', 'awk', 'cat', 'env', 'head', 'httpd', 'sleep', 'wget', 'yes'];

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

  const expected = new Set(['bridge', 'host', 'none']);

  return {
    env,
    containers: () => ask('/containers/json?all=true'),
    /** The containers, networks and images that the test itself has not put there. */
    async leftovers() {
      const lists = await Promise.all(
        ['/containers/json?all=true', '/networks', '/images/json?all=true'].map(ask),
      );
      return lists
        .flat()
        .map(({ Name, Id }) => Name ?? Id)
        .filter((name) => !expected.has(name));
    },
    /** An image of BusyBox and these programs, with their libraries, and of `files` and this machine's `folders`. */
    importImage(name, { programs, files = {}, folders = [] }, ...changes) {
      const root = project(files);
      for (const folder of ['bin', 'tmp']) mkdirSync(join(root, folder), { recursive: true });
      const copy = (from, to) => cpSync(from, join(root, to), { dereference: true });
      const found = ['busybox', ...programs].map((program) => [program, findOnPath(program)]);
      for (const [program, file] of found) if (program !== file) copy(file, `bin/${program}`);
      const linked = spawnSync(
        'ldd',
        found.map(([, file]) => realpathSync(file)),
      ).stdout;
      for (const library of new Set(String(linked).match(/\/\S+(?= \()/g))) copy(library, library);
      for (const applet of APPLETS) execFileSync('ln', ['-s', 'busybox', join(root, 'bin', applet)]);
      const archive = join(project(), 'image.tar');
      const theirs = folders.length > 0 ? ['-C', '/', ...folders.map((each) => `.${each}`)] : [];
      execFileSync('tar', ['-cf', archive, '--mode=a+rwx', '-C', root, '.', ...theirs]);
      const args = ['import', ...changes.flatMap((each) => ['-c', each]), archive, name];
      expected.add(execFileSync('docker', args, { env: bare, encoding: 'utf8' }).trim());
    },
    /** The environment for a way to the same engine on which it claims another kernel, as one in a virtual machine has. */
    async asVirtualMachine(t) {
      const path = join(folder, 'vm.sock');
      const server = createServer({ allowHalfOpen: true }, (client) => {
        const real = connect({ path: socketPath, allowHalfOpen: true });
        const reword = (bytes) =>
          Buffer.from(bytes.toString('latin1').replace(/("KernelVersion":")./, '$1V'), 'latin1');
        client.on('error', () => real.destroy()).pipe(real.on('error', () => client.destroy()));
        real.on('data', (bytes) => client.write(reword(bytes))).on('end', () => client.end());
      });
      t.after(() => server.close());
      await once(server.listen(path), 'listening');
      return { DOCKER_HOST: `unix://${path}` };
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
