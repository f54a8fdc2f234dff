// Checks the whole zoo under every law, on seeds 1 to SEEDS: tsx bench/zoo.ts [SEEDS] [NAME-FILTER]
// The filter is a regular expression, and FIRST_SEED in the environment moves the seeds along. Exits 1 if any stage deviates from the catalogue.
import { needs } from '../test/support/cli.ts';
import { check, commandOf, findings, sizeOf } from '../test/zoo/check.ts';
import { type Specimen, ZOO } from '../test/zoo/zoo.ts';

const seeds = Number(process.argv[2] ?? 5);
const firstSeed = Number(process.env.FIRST_SEED ?? 1);
const chosen = ZOO.filter(({ name }) => new RegExp(process.argv[3] ?? '').test(name));
if (!Number.isInteger(seeds) || seeds < 1 || chosen.length === 0) {
  console.error('Usage: tsx bench/zoo.ts [SEEDS] [NAME-FILTER], with a filter that some stage matches');
  process.exit(2);
}

/** The laws blamed beyond those expected. A fault that one law marks as another's is one fault. */
function otherBlame({ laws }: Specimen, result): string[] {
  const twinsOf = (law: string) => result.law(law).counterexamples.map(({ sameAs }) => sameAs);
  const isSameFault = (law: string) =>
    twinsOf(law).every(Boolean) || laws.some((own) => twinsOf(own).includes(law));
  return result.broken.filter((law) => !laws.includes(law) && !isSameFault(law));
}

async function measure(specimen: Specimen, seed: number) {
  const started = performance.now();
  const result = await check(specimen, seed);
  const seconds = (performance.now() - started) / 1000;
  const isSound = specimen.laws.length === 0;
  const caught = specimen.laws.filter((law) => result.broken.includes(law));
  const sizes = caught.map((law) => sizeOf(result.law(law)));
  const others = otherBlame(specimen, result);
  const deviations = Object.entries({
    blamed: isSound && result.code === 1,
    undecided: result.code === 2 || result.errors.some((error) => error.includes('stagecheck itself failed')),
    missed: caught.length < specimen.laws.length,
    'other laws': !isSound && others.length > 0,
    'too large': sizes.some((size) => size > specimen.most),
  }).flatMap(([name, applies]) => (applies ? [name] : []));
  if (deviations.length > 0) {
    const expected = specimen.laws.join(' and ') || 'sound';
    console.log(
      `${specimen.name} (${expected}), seed ${seed}, ${seconds.toFixed(1)} s: ${deviations.join(', ')}`,
    );
    console.log(findings(result).replace(/^/gm, '    '));
  }
  const judged = result.laws.reduce((sum, { cases = 0 }) => sum + cases, 0);
  return { name: specimen.name, isSound, seconds, sizes, judged, deviations };
}

const runs: Awaited<ReturnType<typeof measure>>[] = [];
for (const specimen of chosen) {
  const { skip } = needs(...specimen.needs);
  if (skip) {
    console.log(`${specimen.name}: skipped, ${skip}`);
    continue;
  }
  // Builds it now, so that the build is not timed.
  commandOf(specimen);
  for (let step = 0; step < seeds; step++) runs.push(await measure(specimen, firstSeed + step));
}

const count = (some: typeof runs, deviation: string) =>
  some.filter(({ deviations }) => deviations.includes(deviation)).length;

function printCost(some: typeof runs) {
  if (some.length === 0) return;
  const byTime = some.toSorted((a, b) => a.seconds - b.seconds);
  const judged = some.map((run) => run.judged).sort((a, b) => a - b);
  const [middle, worst] = [some.length >> 1, byTime.at(-1)];
  console.log(
    `  time: median ${byTime[middle].seconds.toFixed(1)} s, worst ${worst.seconds.toFixed(1)} s (${worst.name})`,
  );
  console.log(`  messages judged: median ${judged[middle]}, fewest ${judged[0]}`);
}

const [faulty, sound] = [runs.filter((run) => !run.isSound), runs.filter((run) => run.isSound)];
const sizes = faulty.flatMap((run) => run.sizes).sort((a, b) => a - b);
const tally = [...new Set(sizes)].map(
  (size) => `${size} (${sizes.filter((each) => each === size).length} times)`,
);

console.log(`\nChecks of faulty stages: ${faulty.length}`);
console.log(`  caught: ${faulty.length - count(faulty, 'missed')}, missed: ${count(faulty, 'missed')}`);
console.log(`  blamed under other laws: ${count(faulty, 'other laws')}`);
console.log(`  messages in a counterexample: ${tally.join(', ')}; too large: ${count(faulty, 'too large')}`);
printCost(faulty);
console.log(`Checks of sound stages: ${sound.length}`);
console.log(`  blamed: ${count(sound, 'blamed')}, undecided: ${count(sound, 'undecided')}`);
printCost(sound);
process.exitCode = runs.some(({ deviations }) => deviations.length > 0) ? 1 : 0;
