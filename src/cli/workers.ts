import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { beforeExit } from '../rig/platform/exit-hooks.ts';

/** A signal may reach only this process, so on exit it tells Cucumber's workers to stop, and waits for them. */
export function superviseWorkers(): void {
  subscribe('child_process', (message) => {
    const { process: child } = message as { process: ChildProcess };
    child.once('spawn', () => {
      if (!child.connected) return;
      const exited = new Promise<void>((resolve) => child.once('exit', () => resolve()));
      const forget = beforeExit(() => {
        // Disconnect rather than signal: after Ctrl-C a signal would be the worker's second, and it would skip its clean-
        // up.
        if (child.connected) child.on('error', () => {}).disconnect();
        return exited;
      });
      void exited.then(forget);
    });
  });
}
