import type { LawName } from '../../src/contract/promises/names.ts';

/** A stage of the zoo. What is wrong with a faulty one is said beside its code, in `programs/`. */
export interface Specimen {
  name: string;
  /** A contract file, or where there is no command, a stage's name or a pipeline file. */
  target: string;
  command?: string[];
  needs: string[];
  /** The laws that it breaks: none if it is sound. */
  laws: LawName[];
  /** The most messages in a counterexample. */
  most: number;
}

type Program = { name: string; argv: (variants: string[]) => string[]; needs: string[] };
/** Variants, joined by `+` where there are several, or '' for the program as it is. */
type Variants = string[];

/** Stands in a command for the binary of all the Go stages, which is built when it is first needed. */
export const GO_STAGES = 'go-stages';

const program = (name: string, needs: string[], ...argv: string[]): Program => ({
  name,
  needs,
  argv: (variants) => [...argv, ...variants],
});
const node = (job: string) => program('node', [], 'node', `programs/node/${job}.js`);
const python = (job: string) => program('python', ['python3'], 'python3', '-B', `programs/python/${job}.py`);
const php = (job: string) => program('php', ['php'], 'php', `programs/php/${job}.php`);
const ruby = program('ruby', ['ruby'], 'ruby', '--disable-gems', 'programs/ruby/alerts.rb');
const go = program('go', ['go'], GO_STAGES);
const jq = (job: string, flags = '-cR'): Program => ({
  name: 'jq',
  needs: ['jq'],
  argv: ([variant = '']) => ['jq', flags, '--arg', 'variant', variant, '-f', `programs/jq/${job}.jq`],
});

/** The variants of one program under one contract, by the law that they break. Two laws are joined by `+`. */
function group(
  contract: string,
  { name, argv, needs }: Program,
  byLaw: Record<string, Variants>,
): Specimen[] {
  return Object.entries(byLaw).flatMap(([laws, all]) =>
    all.map((variants) => ({
      name: [name, contract, variants].filter(Boolean).join('/'),
      target: `contracts/${contract}.contract.yaml`,
      command: argv(variants.split('+').filter(Boolean)),
      needs,
      laws: laws === 'sound' ? [] : (laws.split('+') as LawName[]),
      most: 3,
    })),
  );
}

function stageFile(name: string): Specimen {
  return { name: `stage/${name}`, target: name, needs: [], laws: [], most: 3 };
}

function pipeline(name: string, needs: string[], laws: LawName[]): Specimen {
  return { name: `pipeline/${name}`, target: `contracts/${name}.pipeline.yaml`, needs, laws, most: 3 };
}

export const ZOO: Specimen[] = [
  ...group('orders', node('orders'), {
    sound: ['strict', 'lenient+pads-its-output', 'starts-slowly', 'logs-json+writes-at-the-end'],
    conforms: [
      'fractional-cents',
      'nan-without-discount',
      'negative-total',
      'debug-line-for-refunds',
      'banner',
    ],
    'no-loss': [
      'drops-cancelled',
      'unknown-status',
      'refuses-free-items',
      'refuses-top-quantity',
      'reduces-no-items',
      'assumes-customer',
      'loses-last-batch',
      'never-exits',
    ],
    'no-duplicates': ['cancelled-twice', 'once-per-item', 'flushes-twice'],
    passthrough: [
      'rebuilds-items',
      'rebuilds-shipped',
      'sorts-items',
      'rewrites-dates',
      'fills-in-discount',
      'prices-cancelled',
      'plain-json-parse',
      'copy-loses-proto',
      'strips-nulls',
    ],
    'message-order': ['sticky-discount', 'caches-by-sku', 'skips-seen-ids'],
    reads: ['staff-discount', 'keeps-old-total'],
    framing: ['needs-final-newline', 'decodes-each-chunk', 'chunk-is-lines'],
    'error-store': [
      'dies-on-bad-line',
      'only-logs-bad-line',
      'error-without-reason',
      'stores-twice',
      'joins-bad-line-to-next',
    ],
    'no-loss+passthrough': ['drops-cancelled+strips-nulls'],
    'reads+error-store': ['staff-discount+dies-on-bad-line'],
  }),
  ...group('orders-waived', node('orders'), {
    sound: ['dies-on-bad-line+plain-json-parse+needs-final-newline+rewrites-dates'],
    // A waiver covers what it names, and no more.
    passthrough: ['rewrites-dates+fills-in-discount'],
  }),
  stageFile('errors-on-stdout'),
  stageFile('daemon'),

  ...group('geo', node('geo'), {
    sound: ['backs-off+caches', 'parallel'],
    retries: [
      'one-try-too-many',
      'never-retries',
      'retries-for-ever',
      'silent-after-last-try',
      'stores-and-passes',
      'dies-after-last-try',
      'stores-each-try',
      'shared-retry-count',
      'breaker-never-closes',
      'stores-altered-message',
    ],
    'message-order': ['stale-place'],
    ordered: ['unordered'],
  }),
  ...group('geo', php('geo'), { sound: [''], retries: ['ignores-status', 'invents-fallback'] }),
  ...group('geo-token', node('geo'), { sound: ['signs-in', 'signs-in-each-time'] }),
  ...group('geo-drop', node('geo'), { sound: ['drops'] }),
  ...group('geo-pass', node('geo'), { sound: ['passes'], retries: ['passes+silent-after-last-try'] }),
  ...group('geo-exit', node('geo'), { sound: ['exits'], 'error-store': ['exits+calls-bad-line-success'] }),
  ...group('geo-dead-letter', node('geo'), { sound: ['dead-letters+unordered'] }),

  ...group('curate', node('curate'), {
    sound: [''],
    'no-loss': ['drops-unlabelled'],
    'message-order': ['global-regexp'],
    deterministic: ['samples-at-random'],
    reads: ['spares-pinned'],
  }),
  ...group('envelope', node('envelope'), {
    sound: [''],
    passthrough: ['rounds-key'],
    conforms: ['http-date'],
    deterministic: ['adds-pid'],
  }),
  ...group('numbering', node('numbering'), { sound: [''], 'no-loss': ['skips-zero'] }),
  ...group('ledger', node('ledger'), { sound: [''], passthrough: ['amount-as-double'] }),

  ...group('measure', python('measure'), {
    sound: ['sorts-keys-in-ascii+opens-devices'],
    conforms: ['prints-repr', 'indents', 'ellipsis-overflows'],
    'no-loss': ['splits-on-separators', 'first-word-of-nothing'],
    passthrough: ['replaces-stats', 'normalises-accents', 'drops-falsy', 'rounds-floats'],
    'message-order': ['running-count'],
    reads: ['short-preview-in-japanese'],
    deterministic: ['salted-hash'],
    framing: ['stops-at-blank-line'],
    'error-store': ['dies-on-bad-bytes', 'dies-on-non-object'],
    ordered: ['sorts-by-id'],
    'passthrough+framing': ['rounds-floats+stops-at-blank-line'],
  }),
  ...group('measure-live', python('measure'), { streaming: ['never-flushes'] }),
  ...group('order-lines', python('order_lines'), {
    sound: [''],
    'no-duplicates': ['mutable-default'],
    'message-order': ['position-runs-on'],
    passthrough: ['strips-id'],
    conforms: ['leaks-note'],
  }),
  ...group('parcels', python('parcels'), { sound: [''], passthrough: ['bare-after-first'] }),
  ...group('unpack', python('unpack'), { sound: ['', 'needs-equals-sign'] }),

  ...group('tidy', php('tidy'), {
    sound: ['escapes-everything+prints-17-digits'],
    conforms: ['list-with-gaps', 'warns-on-stdout'],
    'no-loss': ['cuts-inside-character', 'shallow-depth'],
    passthrough: ['associative-decode', 'numeric-check', 'precision-14'],
    idempotent: ['escapes-again', 'appends-tag'],
    framing: ['stores-blank-lines'],
    'error-store': ['truncates-original', 'cannot-store-bad-bytes', 'prints-null'],
    'passthrough+idempotent': ['precision-14+appends-tag'],
  }),

  ...group('alerts', ruby, {
    sound: ['', 'echoes-line'],
    'no-loss': ['misses-500', 'misses-fatal', 'keeps-warnings', 'nil-status', 'exits-like-grep'],
    'no-duplicates': ['once-per-rule'],
    passthrough: ['strips-message', 'downcases-keys'],
    'message-order': ['squashes-repeats'],
    framing: ['chops-last-byte', 'refuses-carriage-return'],
    'error-store': ['rescue-outside-loop', 'stores-inspected'],
    ordered: ['fatal-first'],
  }),

  ...group('measure', go, {
    sound: ['buffers-output'],
    'no-loss': ['scanner-limit', 'int32-id'],
    passthrough: ['float64-numbers', 'known-fields-only'],
    'message-order': ['reuses-map'],
    reads: ['folds-key-case'],
    framing: ['eof-before-data'],
    'error-store': ['panics-on-wrong-type'],
    ordered: ['goroutines'],
  }),
  ...group('measure-live', go, { sound: ['goroutines'], streaming: ['buffers-output'] }),
  ...group('tidy', go, { deterministic: ['map-order'] }),

  ...group('bands', jq('bands'), {
    sound: [''],
    conforms: ['unknown-band'],
    'no-loss': ['gap-at-zero'],
    'no-duplicates': ['select-per-sample'],
    passthrough: ['alternative-eats-false', 'unique-samples'],
  }),
  ...group('bands', jq('bands-parsed', '-c'), { 'error-store': ['parses-input'] }),
  ...group('alerts-jq', jq('alerts'), { sound: [''] }),

  pipeline('independent', ['python3'], []),
  pipeline('tidy-and-measure', ['php', 'python3'], ['stage-order']),
  pipeline('detect-and-curate', ['python3'], ['stage-order']),
];

export const SOUND = ZOO.filter(({ laws }) => laws.length === 0);
export const FAULTY = ZOO.filter(({ laws }) => laws.length > 0);

export function firstOfEach(specimens: Specimen[], groupOf: (specimen: Specimen) => string): Specimen[] {
  return specimens.filter(
    (specimen) => specimen === specimens.find((each) => groupOf(each) === groupOf(specimen)),
  );
}
