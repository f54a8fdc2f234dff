import { listedBy } from '../../../contract/schema/members.ts';
import type { SchemaNode } from '../../../contract/schema/node.ts';
import { accepts } from '../../../contract/schema/validator.ts';
import { memo } from '../../../core/json/memo.ts';
import { walk } from '../../../core/json/pointer.ts';
import { isNumber, type Json, members, typeOf } from '../../../core/json/value.ts';
import { fits, logicMisfit, plainMisfit, referencesFollowed } from '../../../generate/values/fits.ts';
import { keyOf } from '../compose.ts';
import { type Answer, type Ask, firstValue, found, NONE, stuckOn } from './answer.ts';
import { type Demands, noDemands, withSchemas } from './demands.ts';
import { findArray } from './find-array.ts';
import { findNumber } from './find-number.ts';
import { findObject } from './find-object.ts';
import { findText } from './find-text.ts';
import { KINDS } from './rules.ts';
import { newUncheckedKeyword } from './unchecked.ts';

/** Steps rather than time, so that a verdict is the same on every machine. */
const MOST_STEPS = 150_000;
/** The budget across all of a solver's questions. Those after the first mostly explain a verdict, and may be many. */
const MOST_STEPS_IN_ALL = 4 * MOST_STEPS;
const REFERENCES_PER_STEP = 20;
/** Depth limits that keep within the stack. Nesting a value uses more stack than taking a fork. */
const DEEPEST = { search: 600, value: 200 };
/** Counted in JSON values. Members share cached answers, so a few steps can build a value too large to print. */
const LARGEST_WITNESS = 500_000;

/**
 * Finds a value that fits all the given schemas, or proves that there is none. A keyword that the solver cannot
 * model is relaxed, never tightened, and each candidate is then tested, so such a keyword can only lead to
 * `unknown`.
 */
export function newSolver(): Ask {
  const answers = new Map<string, Answer>();
  /** The questions in progress, and whether each has been asked again recursively. */
  const open = new Map<string, boolean>();
  const proved: string[] = [];
  let [steps, earlierSteps, depth] = [0, 0, 0];
  let followed = referencesFollowed();

  function ask(given: SchemaNode[]): Answer {
    if (given.includes(false)) return NONE;
    const schemas = given.filter((schema) => schema !== true);
    const key = keyOf(schemas);
    const known = answers.get(key);
    if (known) return known;
    if (open.has(key)) {
      // The smallest value that answers a question cannot contain another that does, so the recursion can stop
      // here.
      open.set(key, true);
      return NONE;
    }
    if (open.size === 0) {
      earlierSteps += steps;
      steps = earlierSteps > MOST_STEPS_IN_ALL ? MOST_STEPS : 0;
      followed = referencesFollowed();
    }
    const provedBefore = proved.length;
    open.set(key, false);
    const answer = firstValue(KINDS, (kind) => search(withSchemas(noDemands(kind), schemas), schemas));
    if (open.get(key) && answer.kind !== 'none')
      for (const doubtful of proved.splice(provedBefore)) answers.delete(doubtful);
    open.delete(key);
    if (answer.kind === 'none') proved.push(key);
    if (answer.kind !== 'unknown' || steps <= MOST_STEPS) answers.set(key, answer);
    return answer;
  }

  /**
   * Branches on a fork only when a candidate breaks it: most forks are met by chance, and trying all combinations
   * is too slow.
   */
  function search(demands: Demands | undefined, goal: SchemaNode[]): Answer {
    if (!demands) return NONE;
    const { forks } = demands;
    const listed = listedValues(demands);
    if (listed)
      return firstValue(listed, (value) =>
        fitsExactly(goal, value) ? found(value) : refusalOf(value, demands),
      );
    steps += (referencesFollowed() - followed) / REFERENCES_PER_STEP;
    followed = referencesFollowed();
    const isTooDeep = depth > DEEPEST.search || open.size > DEEPEST.value;
    if (++steps > MOST_STEPS || isTooDeep) return stuckOn(isTooDeep ? '$ref' : keywordToBlame(demands));
    depth++;
    try {
      const draft = candidate(demands, ask);
      if (draft.kind === 'none') return NONE;
      if (draft.kind === 'value' && sizeOf(draft.value) > LARGEST_WITNESS)
        return stuckOn(demands.kind === 'array' ? 'minItems' : 'required');
      if (draft.kind === 'value' && goal.every((schema) => fits(schema, draft.value))) return draft;
      const broken = draft.kind === 'value' ? forks.filter(({ rule }) => !fits(rule, draft.value)) : [];
      const urgent = broken.length > 0 ? broken : forks;
      const fork = urgent.find(({ keyword }) => keyword === 'not') ?? urgent[0];
      if (!fork) return draft.kind === 'value' ? stuckOn(culprit(demands, draft.value)) : draft;
      const rest = { ...demands, forks: forks.filter((each) => each !== fork) };
      return firstValue(fork.options(demands), (option) =>
        steps > MOST_STEPS ? stuckOn(keywordToBlame(demands)) : search(withSchemas(rest, [option]), goal),
      );
    } finally {
      depth--;
    }
  }

  return ask;
}

const sizeOfContainer = memo((container: object): number =>
  members(container as Json).reduce((sum, [, child]) => sum + sizeOf(child), 1),
);

function sizeOf(value: Json): number {
  if (typeof value === 'string') return 1 + value.length / 16;
  return typeof value === 'object' && value !== null ? sizeOfContainer(value) : 1;
}

/** Every value that could fit, if they can be listed: null, booleans, `enum` and `const`. */
function listedValues({ kind, held }: Demands): Json[] | undefined {
  if (kind === 'null') return [null];
  if (kind === 'boolean') return [true, false];
  return listedBy(held)?.filter((value) => typeOf(value) === kind);
}

/**
 * The answer for a listed value that does not fit: `none`, unless an unchecked `content…` keyword could change the
 * result.
 */
function refusalOf(value: Json, { held, refused }: Demands): Answer {
  if (value === null || typeof value === 'boolean') return NONE;
  const keyword = newUncheckedKeyword(
    value,
    held,
    refused.filter((node) => fits(node, value)),
  );
  return keyword ? stuckOn(keyword) : NONE;
}

/** A refusal here is part of a proof, so numbers that a double cannot hold exactly are checked by the real validator. */
function fitsExactly(schemas: SchemaNode[], value: Json): boolean {
  const needsExactNumbers = [...walk(value)].some(
    ([, each]) => isNumber(each) && (typeof each !== 'number' || Math.abs(each) >= 2 ** 53),
  );
  return schemas.every((schema) => (needsExactNumbers ? accepts : fits)(schema, value));
}

function candidate({ kind, held }: Demands, ask: Ask): Answer {
  if (kind === 'object') return findObject(held, ask);
  if (kind === 'array') return findArray(held, ask);
  return kind === 'number' ? findNumber(held) : findText(held);
}

function keywordToBlame({ forks }: Demands): string {
  return forks.find(({ keyword }) => keyword !== 'not')?.keyword ?? 'anyOf';
}

/** The keyword to blame when a candidate does not fit, because the solver modelled it too loosely. */
function culprit({ held, refused }: Demands, value: Json): string {
  for (const node of held) {
    if (node.breaks && fits(node.breaks, value)) return Object.keys(node.breaks)[0] ?? 'not';
  }
  const unevaluated = Array.isArray(value) ? 'unevaluatedItems' : 'unevaluatedProperties';
  if ([...held, ...refused].some((node) => node[unevaluated] !== undefined)) return unevaluated;
  return held.map((node) => plainMisfit(node, value) ?? logicMisfit(node, value)).find(Boolean) ?? 'not';
}
