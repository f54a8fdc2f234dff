// Limits that stop `$ref`s from looping or multiplying without end, at load time and during validation.

import { type Json, members } from '../../core/json/value.ts';
import { SetupError } from '../files/setup-error.ts';
import type { Reference, SchemaNode } from './node.ts';

/** Limits on the schemas that apply to one and the same value. */
const MOST_IN_PLACE = { depth: 200, visits: 1000, visitsPerSchema: 10 };
const MOST_FOLLOWED = { always: 1_000_000, perValue: 1000 };
/** References are counted in batches, so that following one costs only a subtraction. */
const COUNTED_AT_ONCE = 64;

function refusal(reference: Reference, problem: string, remedy: string): SetupError {
  return new SetupError(`$ref "${reference.name}" ${problem}`, remedy, reference.locate?.());
}

/** A schema that comes back to itself on the same value would never finish, nor would one that doubles at each step. */
export function refuseEndlessReferences(all: Reference[], schemaCount: number): void {
  const mostVisits = MOST_IN_PLACE.visits + MOST_IN_PLACE.visitsPerSchema * schemaCount;
  const known = new Map<Reference, Extent | 'open'>();
  type Extent = { visits: number; depth: number };

  function extentOf(node: SchemaNode | undefined, above: number): Extent {
    if (typeof node !== 'object') return { visits: 0, depth: 0 };
    const { $ref, allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = node;
    const conditional = node.if === undefined ? [] : [node.if, node.then, node.else];
    const branches = [
      ...allOf,
      ...anyOf,
      ...oneOf,
      node.not,
      ...conditional,
      ...Object.values(dependentSchemas),
    ];
    const parts = branches.map((branch) => extentOf(branch, above + 1));
    if ($ref) parts.push(follow($ref, above + 1));
    return {
      visits: parts.reduce((sum, { visits }) => sum + visits, 1),
      depth: parts.reduce((most, { depth }) => Math.max(most, depth), 0) + 1,
    };
  }

  function follow(reference: Reference, above: number): Extent {
    let extent = known.get(reference);
    if (extent === 'open')
      throw refusal(
        reference,
        'leads back to itself',
        'A schema may refer to itself only inside "properties" or "items".',
      );
    known.set(reference, 'open');
    if (above <= MOST_IN_PLACE.depth) extent ??= extentOf(reference.target, above);
    if (!extent || above + extent.depth > MOST_IN_PLACE.depth)
      throw refusal(
        reference,
        `is in a chain of more than ${MOST_IN_PLACE.depth} schemas for one value`,
        'Shorten the chain.',
      );
    if (extent.visits > mostVisits)
      throw refusal(
        reference,
        `applies more than ${mostVisits} schemas to one value`,
        'Refer to each schema once.',
      );
    known.set(reference, extent);
    return extent;
  }

  for (const reference of all) follow(reference, 0);
}

/** Limits the references followed for one value. If two branches enter each level, the work doubles with every level. */
export class ReferenceBudget {
  /** The total for all values so far. */
  spent = 0;
  private untilCounted = COUNTED_AT_ONCE;
  private left = 0;
  private value: Json | undefined;
  private last?: Reference;

  spend(reference: Reference): void {
    if (--this.untilCounted === 0) this.count(reference);
  }

  /** Not re-entrant: `judge` must not call `within`. */
  within<Subject>(judge: (subject: Subject, value: Json) => boolean, subject: Subject, value: Json): boolean {
    this.left = MOST_FOLLOWED.always;
    this.value = value;
    return judge(subject, value);
  }

  /** What to throw in place of an error that came from `within`. */
  explain(error: unknown): unknown {
    return error instanceof RangeError && this.last
      ? refusal(
          this.last,
          'is followed too deep on one message',
          'Use fewer references for each level of a message.',
        )
      : error;
  }

  private count(reference: Reference): void {
    this.untilCounted = COUNTED_AT_ONCE;
    this.last = reference;
    this.spent += COUNTED_AT_ONCE;
    this.left -= COUNTED_AT_ONCE;
    if (this.left >= 0) return;
    if (this.value === undefined)
      throw refusal(
        reference,
        'is followed too often on one message: the work multiplies with each level of nesting',
        'Let only one branch go into each field. In a union, put the field that tells the branches apart first.',
      );
    this.left = MOST_FOLLOWED.perValue * sizeOf(this.value);
    this.value = undefined;
  }
}

function sizeOf(value: Json): number {
  return members(value).reduce((sum, [, child]) => sum + sizeOf(child), 1);
}
