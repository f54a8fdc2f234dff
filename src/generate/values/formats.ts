import { FORMAT_CHECKS } from '../../contract/schema/formats.ts';

type Test = (value: never) => boolean;

const two = (number: number): string => String(number).padStart(2, '0');
const hex = (serial: number, digits: number): string =>
  serial.toString(16).padStart(digits, '0').slice(-digits);
const date = (n: number): string =>
  `${2001 + (Math.floor(n / 336) % 24)}-${two(1 + (Math.floor(n / 28) % 12))}-${two(1 + (n % 28))}`;
const time = (n: number): string =>
  `${two(Math.floor(n / 3540) % 24)}:${two(Math.floor(n / 59) % 60)}:${two(n % 59)}Z`;
const address = (n: number): string => `https://example.com/${letters(n)}`;
const email = (n: number): string => `${letters(n)}@example.com`;
const hostname = (n: number): string => `${letters(n)}.example`;

/** Hosts and addresses are those reserved for documentation, in case a stage should call them. */
const MAKERS = new Map(
  Object.entries<(serial: number) => string>({
    date,
    time,
    'iso-time': time,
    'date-time': (n) => `${date(n)}T${time(n)}`,
    'iso-date-time': (n) => `${date(n)}T${time(n)}`,
    duration: (n) => `P${1 + (n % 997)}DT${1 + (n % 23)}H`,
    uri: address,
    url: address,
    'uri-reference': address,
    iri: address,
    'iri-reference': address,
    'uri-template': (n) => `${address(n)}{/id}`,
    email,
    'idn-email': email,
    hostname,
    'idn-hostname': hostname,
    ipv4: (n) => `${['192.0.2', '198.51.100', '203.0.113'][n % 3]}.${1 + (n % 254)}`,
    ipv6: (n) =>
      `2001:db8::${(1 + (Math.floor(n / 65535) % 65535)).toString(16)}:${(1 + (n % 65535)).toString(16)}`,
    regex: (n) => `^${letters(n)}.*$`,
    uuid: (n) => `${hex(Math.imul(n, 0x9e3779b1) >>> 0, 8)}-7a1c-4e2b-9d3f-${hex(n, 12)}`,
    'json-pointer': (n) => `/${letters(n)}`,
    'json-pointer-uri-fragment': (n) => `#/${letters(n)}`,
    'relative-json-pointer': (n) => `1/${letters(n)}`,
    byte: (n) => Buffer.from(letters(n)).toString('base64'),
  }),
);

const ALPHABET = [...'abcdefghijklmnopqrstuvwxyz'];
const PAIRS = ALPHABET.flatMap((second) => ALPHABET.map((first) => first + second));

/** A number in lower-case letters, the fastest-changing first, so that a short prefix still varies. */
export function letters(serial: number): string {
  let text = '';
  let rest = serial;
  for (; rest >= PAIRS.length; rest = Math.floor(rest / PAIRS.length)) text += PAIRS[rest % PAIRS.length];
  return text + (rest < 26 ? ALPHABET[rest] : PAIRS[rest]);
}

export function isTextFormat(format: string): boolean {
  return MAKERS.has(format);
}

export function textOfFormat(format: string, serial: number): string | undefined {
  return MAKERS.get(format)?.(serial);
}

/** As the validator judges it: an unknown format, or one for another type, refuses nothing. */
export function hasFormat(format: string, value: string | number): boolean {
  const known: unknown = Object.hasOwn(FORMAT_CHECKS, format) && FORMAT_CHECKS[format];
  if (typeof known === 'boolean') return true;
  const isBare = typeof known === 'function';
  const { type = 'string', validate } = (isBare ? { validate: known } : known) as {
    type?: string;
    validate: Test;
  };
  if (typeof value !== type) return true;
  return validate(value as never);
}
