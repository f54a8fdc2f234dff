// Runs stages with no way to call out, and tells whether they tried.

import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { ProcessLaunch } from '../process/launch.ts';
import { redirectVariables } from '../services/redirect.ts';
import { system } from './system/current.ts';

export interface Offline {
  confine(launch: ProcessLaunch): ProcessLaunch;
  hasTriedToCall(): boolean;
}

/** Works for any program. Undefined where the machine allows no such namespace, as on macOS. */
export async function emptyNetworkNamespace(): Promise<Offline | undefined> {
  const namespace = await system.emptyNetworkNamespace();
  if (!namespace) return undefined;
  const [program, ...args] = namespace.enter;
  return {
    confine: (launch) => ({ ...launch, program, args: [...args, launch.program, ...launch.args] }),
    hasTriedToCall: namespace.hasTriedToCall,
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
