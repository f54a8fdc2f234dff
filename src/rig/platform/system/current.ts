import { linux } from './linux.ts';
import type { OperatingSystem } from './operating-system.ts';
import { portable } from './portable.ts';

/** `STAGECHECK_PLATFORM=portable` lets tests on Linux run what macOS runs. */
export const system: OperatingSystem =
  process.platform === 'linux' && process.env.STAGECHECK_PLATFORM !== 'portable' ? linux : portable;
