import type { Finding } from '../../core/finding.ts';
import { type Difference, isReordering, same } from '../../core/json/differences.ts';
import { isIntegerLiteral, toDouble } from '../../core/json/number.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isNumber, isObject, type Json, type JsonNumber, members, typeOf } from '../../core/json/value.ts';
import { KEYWORDS } from '../../generate/corpus/hazards.ts';

/** A way in which stages damage values, in words, with the usual cause where there is one. */
export type Damage = Pick<Finding, 'kind' | 'summary' | 'cause' | 'causeIn'>;

const damage = (kind: string, summary: string, cause?: string, causeIn?: Damage['causeIn']): Damage => ({
  kind,
  summary,
  cause,
  causeIn,
});

const TEXT_DAMAGE: [(sent: string, received: string) => boolean, Damage][] = [
  [
    (sent, received) => received.includes('\ufffd') && !sent.includes('\ufffd'),
    damage(
      'broken-characters',
      'Characters came out as U+FFFD.',
      'Bytes are cut or decoded a piece at a time, in the middle of a character.',
    ),
  ],
  [
    (sent, received) => Buffer.from(sent).toString('latin1') === received,
    damage('wrong-encoding', 'Text came out in another encoding.', 'UTF-8 input is read as Latin-1.'),
  ],
  [
    (sent, received) => sent.replace(/\s/g, '') === received.replace(/\s/g, ''),
    damage(
      'white-space',
      'White space inside a string was changed.',
      'Text is trimmed or tidied in place, rather than in a copy.',
    ),
  ],
  [
    (sent, received) => sent.normalize('NFKC') === received.normalize('NFKC'),
    damage(
      'normalised',
      'Text came out in another Unicode normal form.',
      'Text is normalised in place, rather than in a copy.',
    ),
  ],
  [
    (sent, received) => sent.toLowerCase() === received.toLowerCase(),
    damage('letter-case', 'The case of letters was changed.'),
  ],
  [
    (sent, received) => /^\d{4}-\d\d-\d\d/.test(sent) && !Number.isNaN(Date.parse(received)),
    damage(
      'date-respelt',
      'A date came out spelt differently.',
      'It is parsed into a date type and written back, which loses its offset or digits.',
    ),
  ],
  [
    (sent, received) => sent.includes('\0') && sent.split('\0')[0] === received,
    damage('cut-at-nul', 'A string was cut at a NUL character.', 'It is handled as a C string.'),
  ],
  [(sent, received) => sent.startsWith(received), damage('truncated', 'A string was cut short.')],
  [
    (sent, received) => /[<>&]/.test(sent) && /&(lt|gt|amp);/.test(received),
    damage(
      'html-escaped',
      'Text came out escaped for HTML.',
      'Escaping belongs where text is shown, not where it is passed on.',
    ),
  ],
];

export function describeDamage(difference: Difference): Damage {
  const { before, after } = difference;
  const described = describeChange(difference);
  if (typeof before !== 'string' || !KEYWORDS.includes(before) || (after !== '' && after !== null))
    return described;
  const cause = 'The reader takes words such as NA and null for missing values.';
  const causeIn = { python: 'In pandas, pass keep_default_na=False.' };
  return { ...described, summary: 'A word came out as a missing value.', cause, causeIn };
}

function describeChange({ path, before, after }: Difference): Damage {
  if (before === undefined) {
    const isZero = after === null || ['""', '0', 'false', '[]', '{}'].includes(stringifyJson(after ?? null));
    const cause = isZero
      ? 'The message is decoded into a struct or class, and absent fields are written back with their zero values.'
      : 'If the stage is meant to write this, add it to "writes" in the contract.';
    return damage('added', 'A field appeared that the contract does not let the stage write.', cause);
  }
  if (after === undefined) return describeDrop(before, path.at(-1));
  if (isNumber(before) && isNumber(after)) return describeNumbers(before, after);
  if (typeof before === 'string' && typeof after === 'string') {
    return (
      TEXT_DAMAGE.find(([matches]) => matches(before, after))?.[1] ?? damage('text', 'A string was changed.')
    );
  }
  if (isObject(before) && Array.isArray(after)) {
    const summary =
      members(before).length === 0
        ? 'An empty object came out as an empty array.'
        : 'An object came out as an array.';
    return damage('object-to-array', summary, 'Objects are decoded into a type that also serves for lists.', {
      php: "PHP's json_decode($line, true) does that. Leave out the true.",
    });
  }
  if (Array.isArray(before) && Array.isArray(after)) {
    return isReordering(before, after)
      ? damage(
          'reordered',
          'The items of an array came out in another order.',
          'The array is sorted in place, or passed through a set.',
        )
      : damage('array-length', 'An array came out with more or fewer items.');
  }
  if (Array.isArray(before) && before.length === 0 && after === null) {
    return damage(
      'empty-to-null',
      'An empty array came out as null.',
      'An empty list is not told from a missing one.',
      { go: 'Go writes a nil slice as null.' },
    );
  }
  if (typeOf(before) === typeOf(after)) return damage('value', 'A value was changed.');
  const retyped = damage(
    `to-${typeOf(after)}`,
    `A value of type ${typeOf(before)} came out as ${typeOf(after)}.`,
  );
  if (typeof before !== 'string' || !isNumber(after)) return retyped;
  const causeIn = { php: "PHP's JSON_NUMERIC_CHECK does that." };
  return { ...retyped, cause: 'Text that looks like a number is converted.', causeIn };
}

/** Whether a dropped key and a similar key added beside it are one renaming, and so one fault. */
export function isRenaming(dropped: Difference, added: Difference): boolean {
  const spelling = ({ path }: Difference): string =>
    (path.at(-1) ?? '')
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[-_\s.]/g, '');
  return (
    dropped.after === undefined &&
    added.before === undefined &&
    String(dropped.path.slice(0, -1)) === String(added.path.slice(0, -1)) &&
    (spelling(dropped) === spelling(added) || same(dropped.before, added.after))
  );
}

function describeDrop(before: Json, key: string | undefined): Damage {
  const summary = 'A field was dropped.';
  if (key === '__proto__') {
    return damage('dropped', summary, 'The key is taken for a reserved name.', {
      javascript:
        'In JavaScript, assigning to __proto__ sets the prototype. Copy with spread or Object.fromEntries.',
    });
  }
  const isEmpty = ['null', '""', '0', 'false', '[]', '{}'].includes(stringifyJson(before));
  if (isEmpty)
    return damage('dropped', summary, 'Empty values are left out, as by a test for truth.', {
      go: "Go's omitempty does that.",
      php: "PHP's array_filter does that.",
    });
  const cause =
    'The message is decoded into a struct or class, or rebuilt from the fields that the stage knows.';
  return damage('dropped', summary, cause);
}

function describeNumbers(before: JsonNumber, after: JsonNumber): Damage {
  const [sent, received] = [toDouble(before), toDouble(after)];
  if (sent === received) {
    const summary = isIntegerLiteral(before) ? 'An integer came out rounded.' : 'A number lost digits.';
    return damage('rounded', summary, 'It is held in a double, which is exact only up to 2^53.', {
      go: "Go's interface{} is one. Call UseNumber.",
      javascript: 'JSON.parse makes one.',
      jq: 'jq 1.6 has no other numbers.',
    });
  }
  if (!isIntegerLiteral(before) && Math.abs(sent - received) <= Math.abs(sent) * 1e-5) {
    return damage(
      'precision',
      'A number lost precision.',
      'It is printed with fewer than 17 digits, or held in a 32-bit float.',
    );
  }
  const isWide = isIntegerLiteral(before) && Math.abs(sent) >= 2 ** 31;
  return damage(
    'number',
    'A number was changed.',
    isWide ? 'It is held in a type that is too narrow for it.' : undefined,
  );
}
