// Joins the modules behind each entry point of dist/, since loading hundreds of small files is much of a short run.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { build } from 'esbuild';

const { peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const options = {
  outbase: '.',
  outdir: 'dist',
  bundle: true,
  // Users' steps must meet the same Cucumber.
  // The brokers' clients are the user's to install, and libsql loads a binary of its own.
  external: ['@cucumber/*', 'libsql', ...Object.keys(peerDependencies)],
  // The CommonJS packages that are taken in require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  platform: 'node',
  format: 'esm',
  target: 'node20',
  metafile: true,
};

/** The entry points in `dist/bundle.js`, each with the file that takes its place. See `src/launch/load-bundle.ts`. */
const ENTRIES = {
  'src/cli/main.ts': (run) => `await ${run('commandIn(process.argv.slice(2))')}.finished;`,
  'steps/index.ts': (run) => `${run("'cucumber'")};`,
  'src/tools/replay/screen-worker.ts': (run) => `${run("'replay'")};`,
  'src/io/formats/format-worker.ts': (run) => `${run("'check'")};`,
};

async function buildBundle() {
  const members = Object.keys(ENTRIES).map((file) => `'${file}': () => require('./${file}')`);
  const result = await build({
    ...options,
    stdin: { contents: `module.exports = { ${members} };`, resolveDir: '.' },
    format: 'cjs',
    banner: { js: "(function (require, importModule, importMeta) { 'use strict'; const module = {};" },
    footer: { js: 'return module.exports; })' },
    define: { 'import.meta': 'importMeta' },
    write: false,
  });
  // A script that is made from bytecode cannot import by itself. At the start of a line, "import" names a method.
  const [{ text }] = result.outputFiles;
  writeFileSync('dist/bundle.js', text.replace(/(?<![\w.]|^ *)import\(/gm, 'importModule('));
  for (const [file, body] of Object.entries(ENTRIES)) {
    const loader = posix.relative(posix.dirname(file), 'src/launch/load-bundle.js');
    const run = (purpose) => `runEntry('${file}', ${purpose})`;
    const lines = ['#!/usr/bin/env node', `import { commandIn, runEntry } from '${loader}';`, body(run), ''];
    writeFileSync(join('dist', file.replace(/ts$/, 'js')), lines.join('\n'), { mode: 0o755 });
  }
  return result;
}

rmSync('dist/bytecode', { recursive: true, force: true });
const results = await Promise.all([
  buildBundle(),
  build({ ...options, entryPoints: ['src/rig/child/module-host.ts', 'src/rig/child/remove-owned.ts'] }),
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
