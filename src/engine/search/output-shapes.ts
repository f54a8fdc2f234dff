import { createHash } from 'node:crypto';
import type { Contract } from '../../contract/contract.ts';
import { kindOf } from '../../core/json/kind.ts';
import { covers, valuesIn } from '../../core/json/places.ts';
import { formatPointer, generalise, walk } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isContainer, type Json } from '../../core/json/value.ts';
import { declaredIn } from '../../generate/values/declared.ts';
import type { Outcome } from '../../judge/pairing/pair.ts';

/** With more values than this, a field holds data and not a choice. The same goes for an object's unknown keys. */
const MOST_CHOICES = 12;
const DATA = '*';

/**
 * The shapes of output seen so far, which stand in for the code coverage that a black box does not give. A shape is
 * a set of traits: how much came out, and for each written field, its kind of value and which of its few values it has.
 */
export class OutputShapes {
  private readonly traits = new Set<string>();
  private readonly shapes = new Set<string>();
  private readonly choices = new Map<string, Set<string>>();

  constructor(private readonly contract: Contract) {}

  /** Records the shape of an outcome, and says what was new about it. */
  see({ outputs, stored }: Outcome): 'trait' | 'combination' | undefined {
    const counts = `${Math.min(outputs.length, 2)} out, ${Math.min(stored.length, 1)} stored`;
    const traits = new Set([counts, ...outputs.flatMap(({ value = null }) => this.traitsOf(value))]);
    const shape = createHash('sha1')
      .update([...traits].sort().join('\n'))
      .digest('base64');
    if (this.shapes.has(shape)) return undefined;
    this.shapes.add(shape);
    const known = this.traits.size;
    for (const trait of traits) this.traits.add(trait);
    return this.traits.size > known ? 'trait' : 'combination';
  }

  private traitsOf(output: Json): string[] {
    const { writes, volatile, carries, output: schema } = this.contract;
    const uninformative = [...volatile, ...carries.map(({ to }) => to)];
    const { names } = declaredIn(schema);
    return valuesIn(output, writes)
      .flatMap(([path, written]) => [...walk(written, path)])
      .filter(([path]) => !covers(uninformative, path))
      .flatMap(([path, part]) => {
        const place = generalise(output, path).reduce(
          (parent, key) =>
            parent + formatPointer([names.has(key) ? key : this.choice(`keys of ${parent}`, key)]),
          '',
        );
        const kind = `${place} is ${kindOf(part)}`;
        return isContainer(part) ? [kind] : [kind, `${place} = ${this.choice(place, stringifyJson(part))}`];
      });
  }

  /** The value itself, if it is among the first few that were seen there. */
  private choice(where: string, value: string): string {
    const seen = this.choices.get(where) ?? new Set();
    this.choices.set(where, seen);
    if (seen.size < MOST_CHOICES) seen.add(value);
    return seen.has(value) ? value : DATA;
  }
}
