// Joins the modules behind each entry point of dist/, since loading hundreds of small files is much of a short run.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const options = {
  outbase: '.',
  outdir: 'dist',
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
};

rmSync('dist/chunks', { recursive: true, force: true });
// These two run in one process, and must share the state of their modules.
await build({
  ...options,
  entryPoints: ['src/cli/main.ts', 'steps/index.ts'],
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
});
await build({ ...options, entryPoints: ['src/rig/child/*.ts', 'src/replay/screen-worker.ts'] });
