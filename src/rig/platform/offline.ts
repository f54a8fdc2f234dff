// Runs stages with no way to call out, and tells whether they tried.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { ProcessLaunch } from '../process/launch.ts';
import { redirectVariables } from '../services/redirect.ts';

export interface Offline {
  confine(launch: ProcessLaunch): ProcessLaunch;
  hasTriedToCall(): boolean;
}

/** Works for any program. Undefined where the machine allows no such namespace, as on macOS. */
export async function emptyNetworkNamespace(): Promise<Offline | undefined> {
  // It keeps the namespace alive until our end closes its input.
  const holder = spawn('unshare', ['--map-current-user', '--net', 'sh', '-c', 'echo; read _'], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const isReady = await new Promise((resolve) => {
    holder.stdout.once('data', () => resolve(true));
    for (const event of ['error', 'exit']) holder.once(event, () => resolve(false));
  });
  if (!isReady) return undefined;
  for (const handle of [holder, holder.stdin as Socket, holder.stdout as Socket]) handle.unref();
  const enter = [`--target=${holder.pid}`, '--user', '--net', '--preserve-credentials'];
  return {
    confine: (launch) => ({
      ...launch,
      program: 'nsenter',
      args: [...enter, launch.program, ...launch.args],
    }),
    hasTriedToCall() {
      // The kernel counts each connection and each DNS query that found no route.
      const table = readFileSync(`/proc/${holder.pid}/net/snmp`, 'utf8');
      const [names = [], counts = []] = table.split('\n').map((line) => line.split(' '));
      return counts[names.indexOf('OutNoRoutes')] !== '0';
    },
  };
}

/** Works only for the programs that `unredirectedIn` accepts. */
export async function deadEndRedirect(): Promise<Offline> {
  let wasCalled = false;
  const deadEnd = createServer((socket) => {
    wasCalled = true;
    socket.resetAndDestroy();
  });
  await once(deadEnd.listen(0, '127.0.0.1').unref(), 'listening');
  const redirect = { port: (deadEnd.address() as AddressInfo).port, isEssential: true };
  return {
    confine: (launch) => ({ ...launch, env: { ...launch.env, ...redirectVariables(redirect, launch.env) } }),
    hasTriedToCall: () => wasCalled,
  };
}
