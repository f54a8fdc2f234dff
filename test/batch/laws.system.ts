import { atomicOutput } from '../../src/laws/jobs/atomic-output.ts';
import { inputsUntouched } from '../../src/laws/jobs/inputs-untouched.ts';
import { rerunnable } from '../../src/laws/jobs/rerunnable.ts';
import { restartable } from '../../src/laws/jobs/restartable.ts';
import { ATOMIC_COPY, COPY, COUNTS, INTO_PLACE, mailer, prove } from './jobs.ts';

const APPEND = 'cat "$IN" >> "$OUT"';
const REFUSE = `set -C; ${COPY}`;
const COUNT = `n=$(grep -c "" "$IN"); echo "{\\"n\\":$n}" ${INTO_PLACE}`;
const STAMP = `sed "s/}$/,\\"at\\":$(date +%N | tr 0 1)}/" "$IN" ${INTO_PLACE}`;
const promising = (law, run, contract = {}) => ({ run, contract: { promises: [law], ...contract } });

prove('inputs-untouched', inputsUntouched, {
  sound: { 'a copy': COPY, 'a pipeline': { stages: { a: COPY, b: COPY } } },
  faulty: {
    'an edit in place': [`sed -i 's/$/ /' "$IN"; ${COPY}`, /changed its input file.*in place/],
    'a removal': [`${COPY}; rm "$IN"`, /removed its input file/],
    'a mark by name': [`${COPY}; mv "$IN" "$IN.done"`, /renamed its input file/],
    'a job that clears up after the one before': [
      { stages: { a: COPY, b: `${COPY}; rm "$(dirname "$IN")"/*-1-output` } },
      /The "b" job removed an output of the "a" job/,
    ],
  },
  skipped: { 'a stage on stdio': [{ run: 'cat', input: 'stdin' }, /no batch job/] },
});

prove('rerunnable', rerunnable, {
  sound: {
    'a count': { run: COUNT, contract: COUNTS },
    'a job that stamps the time': { run: STAMP, contract: { writes: ['/at'] } },
    'a job that consumes its input': `${COPY}; rm "$IN"`,
    'a job with a table from its setup': { setup: 'mkdir "$DIR/table"', run: `cd "$DIR/table" && ${COPY}` },
    'a mailer with a ledger': mailer('sound'),
    'a mailer that promises nothing': mailer('forgets', []),
  },
  faulty: {
    'an append': [APPEND, /the output had \d lines, not \d.*appends/],
    'a total that doubles': [
      { run: `cat "$IN" >> "$DIR/all"; IN="$DIR/all"; ${COUNT}`, contract: COUNTS },
      /other contents.*totals/,
    ],
    'a job that skips what it has seen': [
      'touch "$DIR/seen"; grep -vxFf "$DIR/seen" "$IN" > "$OUT"; cat "$IN" > "$DIR/seen"',
      /had 0 lines/,
    ],
    'an append to a named output': [
      {
        run: `${COPY}; cat "$IN" >> "$LOG"`,
        env: { LOG: '${outputs.log.name}' },
        outputs: { log: 'file' },
        contract: { outputs: { log: true } },
      },
      /the "log" output had \d lines/,
    ],
    'an append after a stage from stdin to a file': [
      {
        stages: {
          a: { run: 'cat > "$OUT"', input: 'stdin', output: 'file', env: { OUT: '${output.name}' } },
          b: APPEND,
        },
      },
      /the output of the "b" job had \d lines/,
    ],
    'an append that a later job hides': [
      { stages: { a: APPEND, b: 'sort -u "$IN" > "$OUT"' } },
      /the output of the "a" job had \d lines/,
    ],
    'a refusal that breaks a promise': [promising('rerunnable', REFUSE), /exited with status 2/],
    'a mailer with no ledger': [mailer('forgets'), /due once had succeeded twice/],
    'the same, with a nonce in each call': [mailer('forgets-stamped'), /due once had succeeded twice/],
  },
  skipped: {
    'a refusal': [REFUSE, /refuses to run over its own output/],
    'a stateful job': [{ run: APPEND, contract: { stateful: true } }, /stateful/],
    'a job that writes to stdout': [
      { run: 'cat "$IN"', output: 'stdout', env: { OUT: '' } },
      /nothing to a file/,
    ],
  },
});

const LOCKED = `mkdir "$DIR/lock" && ${COPY} && rmdir "$DIR/lock"`;
/** It fails if it runs after a run of the next job that did not finish. */
const NOT_AGAIN = `[ ! -e "$DIR/busy" ] && ${COPY}`;

prove('restartable', restartable, {
  sound: {
    'a copy': COPY,
    'a count': { run: COUNT, contract: COUNTS },
    'a job that goes on from a checkpoint': `n=$(cat "$DIR/n" || echo 0); touch "$DIR/done"; head -n "$n" "$DIR/done" > "$DIR/kept" &&
      mv "$DIR/kept" "$DIR/done" && tail -n "+$((n + 1))" "$IN" | while read -r line; do n=$((n + 1))
      echo "$line" >> "$DIR/done" && echo $n > "$DIR/m" && mv "$DIR/m" "$DIR/n" || exit 1; done && cat "$DIR/done" > "$OUT"`,
    'a job that reads its input twice': `head -n "$(grep -c "" "$IN")" "$IN" > "$OUT"`,
    'a job that takes up the input that it had moved': `[ ! -e "$IN" ] || mv "$IN" "$DIR/in"; cat "$DIR/in" > "$OUT"`,
    'a pipeline whose first job must not run again': {
      stages: {
        a: NOT_AGAIN,
        b: { run: 'cat', input: 'stdin' },
        c: `touch "$DIR/busy"; ${COPY} && rm "$DIR/busy"`,
      },
    },
    'a mailer with a ledger, two calls at once and a nonce in each': mailer('two-at-once-stamped'),
  },
  faulty: {
    'a job that trusts any output': [`[ -e "$OUT" ] || ${COPY}`, /had \d lines?, not \d.*finished/],
    'a lock that outlives its process': [LOCKED, /exited with status 1.*flock/],
    'an append to a temporary file': [
      'cat "$IN" >> "$OUT.part" && mv "$OUT.part" "$OUT"',
      /had \d lines, not \d/,
    ],
    'a lock in the second job': [{ stages: { a: COPY, b: LOCKED } }, /the "b" job was restarted/],
    'a ledger that is saved at the end': [mailer('records-at-end'), /had succeeded twice/],
    'a ledger that runs ahead': [mailer('records-first'), /had never succeeded/],
  },
  unknown: {
    'a job that cannot be made to fail': [
      { setup: 'ln -s "$DIR/out" "$OUT"', run: `[ -f "$IN" ] && ${COPY}; true` },
      /no way was found to make the job fail/,
    ],
  },
  skipped: {
    'an append, which is told under rerunnable,': [APPEND, /does not keep rerunnable/],
  },
});

const atomic = (run, contract) => promising('atomic-output', run, contract);

prove('atomic-output', atomicOutput, {
  sound: {
    'a rename into place': atomic(ATOMIC_COPY),
    'a job that stamps the time': atomic(STAMP, { writes: ['/at'] }),
    'a job that leaves a log of each run': atomic(`: > "$OUT.$$.log"; ${ATOMIC_COPY}`),
    'a pipeline in which one job promises it': { stages: { a: COPY, b: atomic(ATOMIC_COPY) } },
  },
  faulty: {
    'a write in place': [atomic(COPY), /left the output half-written.*rename/],
    'a count that is written in place at the very end': [
      atomic(COUNT.replace(INTO_PLACE, '> "$OUT"'), COUNTS),
      /half-written/,
    ],
    'a write in place over an old output': [
      atomic(`if [ -e "$OUT" ]; then ${COPY}; else ${ATOMIC_COPY}; fi`),
      /in a second run left the output half-written/,
    ],
    'a rename after a failed write': [atomic(ATOMIC_COPY.replace('&&', ';')), /the exit status was 0/],
    'a temporary file with a new name each time': [
      atomic('t=$(mktemp "$OUT.XXXXXX"); cat "$IN" > "$t" && mv "$t" "$OUT"'),
      /temporary file of the job was still beside/,
    ],
  },
  skipped: { 'a job that does not promise it': [COPY, /not promised/] },
});
