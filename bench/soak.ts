// Repeats the tests that must never be flaky, with every core kept busy: npm run soak [-- FILE...]
import { spawn, spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { globSync } from 'tinyglobby';

const named = process.argv.slice(2);
// A file that is asked for by name runs on its own, to see that it has something to soak.
const groups =
  named.length > 0
    ? named.map((file) => [file])
    : [globSync('test/{transports,flow,batch}/*.{system,long}.ts').sort()];
// They end with their input, so that they cannot outlive us.
const SPIN = 'process.stdin.resume().on("end", process.exit); (function spin() { setImmediate(spin); })()';
for (let core = 0; core < availableParallelism(); core++) spawn(process.execPath, ['-e', SPIN]);

const reporters = Object.entries({ spec: 'stdout', tap: 'stderr' }).flatMap(([name, stream]) => [
  `--test-reporter=${name}`,
  `--test-reporter-destination=${stream}`,
]);
let hasFailed = false;
for (const files of groups) {
  const { status, stderr: tap } = spawnSync(
    process.execPath,
    [
      '--import',
      'tsx',
      '--test',
      '--test-concurrency=2',
      ...reporters,
      '--test-name-pattern=, \\d+ times$',
      ...files,
    ],
    {
      stdio: ['inherit', 'inherit', 'pipe'],
      encoding: 'utf8',
      maxBuffer: Infinity,
      env: { ...process.env, SOAK: process.env.ROUNDS ?? '50' },
    },
  );
  const hasRun = /^ *(not )?ok \d+ - .*, \d+ times$/m.test(tap);
  if (!hasRun) console.error(`No soaked case ran in ${files.join(', ')}.`);
  hasFailed ||= status !== 0 || !hasRun;
}
process.exit(Number(hasFailed));
