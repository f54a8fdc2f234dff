// Compiling our own code is much of a short run. So the build joins it into one script, and V8's bytecode for that
// script is kept from one run to the next. Node's own compile cache would do the same, but only from Node 22.

import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

/** For each source file that is an entry point, a function that runs it and gives its exports. */
type Entries = Record<string, () => unknown>;

const BUNDLE = fileURLToPath(new URL('../../bundle.js', import.meta.url));
/** A checksum needs four, but V8 copies bytecode that does not start at a multiple of eight. */
const CHECKSUM_BYTES = 8;
let entries: Entries | undefined;

/** The command that these words ask for, as the `purpose` of the command line. */
export function commandIn([first = '', ...rest]: string[]): string {
  return /^[a-z]+$/.test(first) && !rest.some((word) => word === '--help' || word === '-h') ? first : 'help';
}

/** Entry points that are run in one thread share their modules. Each `purpose` compiles other functions. */
export function runEntry(file: string, purpose: string): unknown {
  entries ??= loadBundle(purpose);
  return entries[file]?.();
}

function loadBundle(purpose: string): Entries {
  // V8 itself compares only the length of a script with its bytecode.
  const name = [purpose, cachedDataVersionTag(), statSync(BUNDLE).mtimeMs].join('-');
  const cacheFile = join(dirname(BUNDLE), 'bytecode', name);
  const cachedData = readBytecode(cacheFile);
  const script = new Script(readFileSync(BUNDLE, 'utf8'), { filename: BUNDLE, cachedData });
  if (script.cachedDataRejected !== false) saveAtExit(script, cacheFile);
  const importModule = (specifier: string): Promise<unknown> => import(specifier);
  return script.runInThisContext()(createRequire(BUNDLE), importModule, import.meta);
}

/** V8 trusts what it is given, and crashes on damaged bytecode. So a file starts with a checksum. */
function readBytecode(file: string): Buffer | undefined {
  try {
    const saved = readFileSync(file);
    const bytecode = saved.subarray(CHECKSUM_BYTES);
    return saved.readUInt32BE() === crc32(bytecode) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function saveAtExit(script: Script, file: string): void {
  // In a long run, V8 would throw away the bytecode that only the start needs.
  setFlagsFromString('--no-flush-bytecode');
  // A run that ends without a verdict has compiled little.
  process.once('exit', (status) => status <= 1 && saveBytecode(script, file));
}

function saveBytecode(script: Script, file: string): void {
  // Bytecode is refused under other flags than those that it was saved under.
  setFlagsFromString('--flush-bytecode');
  try {
    mkdirSync(dirname(file), { recursive: true });
    const [checksum, bytecode] = [Buffer.alloc(CHECKSUM_BYTES), script.createCachedData()];
    checksum.writeUInt32BE(crc32(bytecode));
    writeFileSync(file, Buffer.concat([checksum, bytecode]));
  } catch {
    // An installation that is read-only compiles its code in every run.
  }
}
