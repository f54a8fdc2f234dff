import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { beforeExit } from '../rig/platform/exit-hooks.ts';

/** A signal may reach this process alone. Cucumber's workers are then told to leave, and are waited for. */
export function superviseWorkers(): void {
  subscribe('child_process', (message) => {
    const { process: child } = message as { process: ChildProcess };
    child.once('spawn', () => {
      if (!child.connected) return;
      const exited = new Promise<void>((resolve) => child.once('exit', () => resolve()));
      const forget = beforeExit(() => {
        // Not a signal: after Ctrl-C that would be its second, and it would not stop to tidy up.
        if (child.connected) child.on('error', () => {}).disconnect();
        return exited;
      });
      void exited.then(forget);
    });
  });
}
