import { createRequire } from 'node:module';
import type { Format } from 'ajv';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { SetupError } from '../files/setup-error.ts';
import * as grammar from './format-grammars.ts';
import { matcherOf, type Test } from './patterns/matcher.ts';
import { regexpp } from './patterns/pattern-tree.ts';

/** A text has the format if it matches `syntax` and passes `rule`. */
export interface TextFormat {
  syntax?: RegExp;
  /** What a regular expression cannot say. */
  rule?: Test;
}

const LONGEST_HOSTNAME = 253;
const MINUTES_A_DAY = 24 * 60;
/** No pattern here is slow on a text this short. */
const SHORT = 2000;

const whole = (source: string, flags = ''): RegExp => new RegExp(`^${source}$`, flags);
const HOSTNAME = whole(grammar.HOSTNAME);
const URI = grammar.uris();
const IRI = grammar.uris(grammar.IRI_LETTERS, grammar.PRIVATE_LETTERS);

/** The formats of the JSON Schema specification, and then those that OpenAPI and ajv add. */
export const TEXT_FORMATS = new Map(
  Object.entries<TextFormat>({
    date: { syntax: whole(grammar.DATE) },
    time: { syntax: whole(grammar.TIME), rule: hasNoMisplacedLeapSecond },
    'date-time': { syntax: whole(`${grammar.DATE}[Tt]${grammar.TIME}`), rule: hasNoMisplacedLeapSecond },
    duration: { syntax: whole(grammar.DURATION) },
    email: { syntax: whole(grammar.mailbox()) },
    'idn-email': {
      syntax: whole(grammar.mailbox(String.raw`\x80-\ud7ff\ue000-\u{10ffff}`), 'u'),
      rule: hasValidDomain,
    },
    hostname: { syntax: HOSTNAME, rule: isValidInDns },
    'idn-hostname': { rule: (text) => (HOSTNAME.test(text) ? isValidInDns(text) : isIdn(text)) },
    ipv4: { syntax: whole(grammar.IPV4) },
    ipv6: { syntax: whole(grammar.IPV6) },
    uri: { syntax: whole(URI.absolute) },
    'uri-reference': { syntax: whole(URI.reference) },
    iri: { syntax: whole(IRI.absolute, 'u') },
    'iri-reference': { syntax: whole(IRI.reference, 'u') },
    'uri-template': { syntax: whole(grammar.URI_TEMPLATE, 'u') },
    uuid: { syntax: whole(grammar.UUID) },
    'json-pointer': { syntax: whole(grammar.JSON_POINTER) },
    'relative-json-pointer': { syntax: whole(grammar.RELATIVE_JSON_POINTER) },
    regex: { rule: isRegex },

    byte: { syntax: /^[A-Za-z0-9+/]*={0,2}$/, rule: (text) => text.length % 4 === 0 },
    'iso-time': { syntax: whole(grammar.ISO_TIME), rule: hasNoMisplacedLeapSecond },
    'iso-date-time': {
      syntax: whole(`${grammar.DATE}[Tt ]${grammar.ISO_TIME}`),
      rule: hasNoMisplacedLeapSecond,
    },
    'json-pointer-uri-fragment': { syntax: whole(grammar.JSON_POINTER_FRAGMENT) },
    url: { rule: backtrackingTest('url', fullFormats.url as RegExp) },
  }),
);

/** Every format that can refuse a value, as ajv takes them. */
export const FORMAT_CHECKS: Record<string, Format> = {
  int32: fullFormats.int32,
  int64: fullFormats.int64,
  ...Object.fromEntries([...TEXT_FORMATS].map(([name, format]) => [name, testOf(name, format)])),
};

function testOf(name: string, { syntax, rule = () => true }: TextFormat): Test {
  if (!syntax) return rule;
  const withoutStack = backtrackingTest(name, syntax);
  return (text) => {
    try {
      return syntax.test(text) && rule(text);
    } catch {
      // V8 ran out of stack on a text of megabytes.
      return withoutStack(text) && rule(text);
    }
  };
}

/** Ends soon on a text of any length, however the pattern backtracks. */
function backtrackingTest(name: string, pattern: RegExp): Test {
  let careful: Test | undefined;
  return (text) => {
    if (text.length <= SHORT) return pattern.test(text);
    careful ??= matcherOf(pattern, (culprit) => {
      throw new SetupError(
        `"format": "${name}" takes too long on a text of ${culprit.length} characters`,
        'Take the format out of the schema, or put a "pattern" in its place.',
      );
    });
    return careful(text);
  };
}

/** A minute has a second 60 only at 23:59 in UTC. */
function hasNoMisplacedLeapSecond(text: string): boolean {
  const match = text.includes(':60') && /(\d\d):(\d\d):60[.\d]*(?:([+-])(\d\d):?(\d\d)?)?/.exec(text);
  if (!match) return true;
  const [, hour, minute, sign, offsetHours = 0, offsetMinutes = 0] = match;
  const offset = (sign === '-' ? -1 : 1) * (60 * Number(offsetHours) + Number(offsetMinutes));
  return (60 * Number(hour) + Number(minute) - offset + 1) % MINUTES_A_DAY === 0;
}

function isValidInDns(hostname: string): boolean {
  return (
    hostname.length <= LONGEST_HOSTNAME &&
    hostname.split('.').every((label) => !/^xn--/i.test(label) || isIdn(label))
  );
}

function hasValidDomain(address: string): boolean {
  const domain = address.slice(address.lastIndexOf('@') + 1);
  return /^\p{ASCII}*$/u.test(domain) || isIdn(domain);
}

/** By IDNA 2008, with no dot at the end. The library's tables are large, so it is loaded when first needed. */
function isIdn(hostname: string): boolean {
  if (hostname.length > SHORT || /[.\u3002\uff0e\uff61]$/.test(hostname)) return false;
  const { isIdnHostname }: { isIdnHostname(name: string): true } = createRequire(import.meta.url)(
    'idn-hostname',
  );
  return succeeds(() => isIdnHostname(hostname));
}

/** By ECMA-262 without its annex for browsers, which takes `\a` and the like for plain letters. */
function isRegex(source: string): boolean {
  const validator = new (regexpp().RegExpValidator)({ strict: true });
  return [true, false].some((unicode) =>
    succeeds(() => validator.validatePattern(source, 0, source.length, { unicode })),
  );
}

function succeeds(attempt: () => void): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}
