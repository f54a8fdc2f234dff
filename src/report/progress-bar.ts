import { CLEAR_LINE } from '../contract/files/terminal-text.ts';
import { beginActivity } from '../core/activity.ts';
import { counted } from '../core/finding.ts';
import { notePrinted } from './heartbeat.ts';

const WIDTH = 20;
const EVERY_MS = 100;

export function bar(share: number): string {
  const filled = Math.round(WIDTH * share);
  return '█'.repeat(filled) + '░'.repeat(WIDTH - filled);
}

/** One line that is written over as a replay goes on. Off a terminal, the heartbeat tells its figures. */
export function progressBar(stream: NodeJS.WriteStream): {
  show(progress: { sent: number; failures: number; share?: number }): void;
  clear(): void;
} {
  const started = performance.now();
  let shownAt = 0;
  let endActivity = (): void => {};
  return {
    show({ sent, failures, share }) {
      const now = performance.now();
      if (now - shownAt < EVERY_MS) return;
      shownAt = now;
      const rate = Math.round((1000 * sent) / (now - started)).toLocaleString('en');
      const parts = [
        share !== undefined && `${stream.isTTY ? `${bar(share)} ` : ''}${Math.floor(100 * share)}%`,
        counted(sent, 'message'),
        `${rate} a second`,
        failures > 0 && `${failures.toLocaleString('en')} failing`,
      ].filter(Boolean);
      endActivity();
      endActivity = beginActivity('run', parts.join(', '));
      if (!stream.isTTY) return;
      stream.write(CLEAR_LINE + parts.join('  ').slice(0, (stream.columns || 80) - 1));
      notePrinted();
    },
    clear() {
      endActivity();
      if (stream.isTTY) stream.write(CLEAR_LINE);
    },
  };
}
