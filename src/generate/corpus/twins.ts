import { idAt, withIdOf } from '../../contract/id.ts';
import { covers } from '../../core/json/places.ts';
import { formatPointer, type Path, valueAt, walk, withValueAt } from '../../core/json/pointer.ts';
import { isNumber, type Json } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { shapesAt } from '../values/declared.ts';
import { isInRange } from '../values/numbers.ts';
import { type Context, isRead } from './context.ts';
import type { Holder } from './edits/edit.ts';
import type { MessageBuilder } from './message-builder.ts';
import type { Outline } from './outline.ts';

const MOST_FIELDS = 12;
const PREFIX = '-with-a-long-start-that-two-values-share-and-that-a-short-key-would-not-get-past-';

/**
 * Runs of similar messages that expose hidden state: a cache with too short a key, a reused variable, a memory of ids.
 */
export function twinsOf(context: Context, outline: Outline, builder: MessageBuilder): JsonMessage[] {
  const { id, styles, contract } = context;
  const bases = [...outline.tops.slice(0, 1), ...outline.examples.slice(0, 1)];
  const repeats = bases.flatMap((top) => {
    const [first] = builder.print({ value: builder.base(top), origin: 'the first of twins' });
    if (!first) return [];
    const other = top.example ? outline.examples[1]?.sample : builder.base(top, styles.full);
    const twins = [first, { ...first, origin: 'an exact repeat' }];
    if (idAt(first.value, id) === undefined) return twins;
    return [
      ...twins,
      // A stage that goes by only some parts of the id takes one of these for a repeat.
      ...id.flatMap((part) => {
        const value = builder.withNewId(first.value, [part]);
        const origin = `a twin but for ${id.length > 1 ? `${formatPointer(part)} of ` : ''}its id`;
        return value === first.value ? [] : builder.print({ value, origin, fixed: [[]] });
      }),
      ...builder.print({
        value: other && withIdOf(other, first.value, id),
        origin: 'the same id with other content',
        fixed: [[]],
      }),
    ];
  });
  const [top] = outline.tops;
  const near =
    top && contract.generate === 'schema'
      ? nearTwins(context, top, builder, Math.min(MOST_FIELDS, outline.room / 100))
      : [];
  const equals = top && contract.generate === 'schema' ? equalFields(context, top, builder) : [];
  const contrasts = context.fates.flatMap(({ name }) => {
    const poor = outline.tops.find(({ fate }) => fate === name);
    return (top && poor ? [styles.lean, styles.minimal] : []).flatMap((style) => [
      ...builder.print({
        value: top && builder.base(top, styles.full),
        origin: 'a full message before a minimal one',
      }),
      ...builder.print({
        value: poor && builder.base(poor, style),
        origin: 'a minimal message after a full one',
      }),
    ]);
  });
  return [...repeats, ...near, ...equals, ...contrasts];
}

function leavesRead(context: Context, value: Json): [Path, Json][] {
  const { id, contract } = context;
  return [...walk(value)]
    .filter(([path, leaf]) => typeof leaf !== 'object' && isRead(context, path) && !covers(id, path))
    .filter(([path]) => contract.reads || !covers(contract.writes, path));
}

/** Two fields that the stage reads, holding one value: a sender who is the receiver, a start that is the end. */
function equalFields(context: Context, top: Holder, builder: MessageBuilder): JsonMessage[] {
  const value = builder.base(top);
  const fields = leavesRead(context, value).slice(0, MOST_FIELDS);
  const messages: JsonMessage[] = [];
  for (const [index, one] of fields.entries()) {
    for (const other of fields.slice(index + 1)) {
      if (messages.length >= MOST_FIELDS || typeof one[1] !== typeof other[1] || one[1] === true) continue;
      const copy = ([from, leaf]: [Path, Json], [to]: [Path, Json]): JsonMessage[] => {
        // The validator would let a number past the range of a format such as `uint8`.
        const [shape] = shapesAt(context.contract.input, to);
        if (shape && isNumber(leaf) && !isInRange(shape, leaf)) return [];
        return builder.print({
          value: withValueAt(value, to, leaf),
          origin: `the value of ${formatPointer(from)} at ${formatPointer(to)}`,
          fixed: [from, to],
        });
      };
      const forth = copy(one, other);
      messages.push(...(forth.length > 0 ? forth : copy(other, one)));
    }
  }
  return messages;
}

/** One message, then the same with just one of the values that the stage reads changed, and changed a little. */
function nearTwins(context: Context, top: Holder, builder: MessageBuilder, most: number): JsonMessage[] {
  const { styles, contract } = context;
  const value = builder.base(top);
  const donor = builder.base(top, { ...styles.base, span: styles.base.span + 7 });
  const fields = leavesRead(context, value).slice(0, most);
  return fields.flatMap(([path, leaf]) => {
    const forms: [string, Json | undefined][] = [
      ['the first of near twins', leaf],
      ['a twin with another value', valueAt(donor, path)],
    ];
    if (typeof leaf === 'string') {
      const last = leaf.at(-1) === 'a' ? 'b' : 'a';
      forms.push(
        ['a twin in other case', leaf.replace(/[a-z]+$/, (tail) => tail.toUpperCase())],
        ['a twin with another last letter', leaf.slice(0, -1) + last],
        ['a twin with a longer value', `${leaf}${PREFIX}a`],
        ['a twin with the same prefix', `${leaf}${PREFIX}b`],
      );
    }
    if (typeof leaf === 'number') forms.push(['a twin with the next number', leaf + 1]);
    return forms.flatMap(([what, changed], index) =>
      changed === undefined || (index > 0 && changed === leaf)
        ? []
        : builder.print({
            value: withValueAt(value, path, changed),
            origin: `${what} at ${formatPointer(path)}`,
            fixed: contract.reads ?? [path],
          }),
    );
  });
}
