// Joins the modules behind each entry point of dist/, since loading hundreds of small files is much of a short run.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const { peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const options = {
  outbase: '.',
  outdir: 'dist',
  bundle: true,
  // Users' steps must meet the same Cucumber. Cucumber loads yaml anyway.
  // The brokers' clients are the user's to install, and libsql loads a binary of its own.
  external: ['@cucumber/*', 'yaml', 'libsql', ...Object.keys(peerDependencies)],
  // The CommonJS packages that are taken in require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  platform: 'node',
  format: 'esm',
  target: 'node20',
  metafile: true,
};

rmSync('dist/chunks', { recursive: true, force: true });
const results = await Promise.all([
  // These two run in one process, and must share the state of their modules.
  build({
    ...options,
    entryPoints: ['src/cli/main.ts', 'steps/index.ts'],
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
  }),
  build({
    ...options,
    entryPoints: [
      'src/rig/child/module-host.ts',
      'src/rig/child/remove-owned.ts',
      'src/tools/replay/screen-worker.ts',
      'src/io/formats/format-worker.ts',
    ],
  }),
  build({
    ...options,
    entryPoints: ['src/rig/child/redirect.ts'],
    format: 'cjs',
    banner: {},
    outExtension: { '.js': '.cjs' },
  }),
  build({
    ...options,
    entryPoints: ['src/api/index.cts'],
    format: 'cjs',
    banner: {},
    define: { 'import.meta.url': '__filename' },
    outExtension: { '.js': '.cjs' },
  }),
]);
cpSync('src/rig/child/python', 'dist/src/rig/child/python', { recursive: true });

const packages = results
  .flatMap(({ metafile }) => Object.keys(metafile.inputs))
  .flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
const notices = [...new Set(packages)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${name} ${version}\n\n${readFileSync(join(folder, licence), 'utf8')}`;
});
writeFileSync('dist/BUNDLED-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));
