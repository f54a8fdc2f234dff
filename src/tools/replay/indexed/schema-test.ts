// JSON Schema, put to an indexed line. It gives the answers of `accepts`, and asks that about keywords that it lacks.
import { type ExactRule, exactRules } from '../../../contract/schema/exact-keyword.ts';
import { ANNOTATIONS, type Keywords, type SchemaNode, type TypeName } from '../../../contract/schema/node.ts';
import { accepts } from '../../../contract/schema/validator.ts';
import { memo } from '../../../core/json/memo.ts';
import { schemasOfMember } from '../../../io/formats/hint.ts';
import { type JsonIndex, Kind } from './json-index.ts';
import { ScalarTest } from './scalar-test.ts';
import { ByShape, type Keys, type Shape } from './shape.ts';

const KINDS_OF_TYPE: Record<TypeName, Kind> = {
  null: Kind.Null,
  boolean: Kind.Boolean,
  string: Kind.String,
  number: Kind.Number,
  integer: Kind.Number,
  array: Kind.Array,
  object: Kind.Object,
};

/** The keywords that are tested here, by the kinds of value that they can refuse. */
const TESTED = kindsByKeyword([
  [0, ['type', 'contentEncoding', 'contentMediaType', 'contentSchema', ...ANNOTATIONS]],
  [Kind.Any, ['enum', 'const', '$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else']],
  [
    Kind.Number,
    ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'numberPattern'],
  ],
  [Kind.String, ['minLength', 'maxLength', 'pattern']],
  [Kind.String | Kind.Number, ['format']],
  [Kind.Array, ['items', 'prefixItems', 'minItems', 'maxItems', 'uniqueItems']],
  [Kind.Object, ['properties', 'patternProperties', 'additionalProperties', 'propertyNames', 'required']],
  [Kind.Object, ['dependentRequired', 'dependentSchemas', 'minProperties', 'maxProperties']],
]);
/** For these, the value is built and given to `accepts`. So is any value, for a keyword that is in neither table. */
const DELEGATED = kindsByKeyword([
  [Kind.String, ['assertsContent']],
  [Kind.Array, ['contains', 'minContains', 'maxContains', 'unevaluatedItems']],
  [Kind.Object, ['unevaluatedProperties']],
]);
/** Where two branches enter each level of a message, the work doubles with every level. */
const MOST_BRANCHES = { always: 10_000, perByte: 10 };

function kindsByKeyword(groups: [kinds: number, keywords: string[]][]): Map<string, number> {
  return new Map(groups.flatMap(([kinds, keywords]) => keywords.map((keyword) => [keyword, kinds])));
}

/** The schemas that apply to the same value as their parent. */
interface Branches {
  allOf: NodeTest[];
  anyOf: NodeTest[] | undefined;
  oneOf: NodeTest[] | undefined;
}

/** What is left to test of an object, once its keys are known. `null` if they alone break the schema. */
type Plan = (Branches & { members: { position: number; test: NodeTest }[] }) | null;

let branchesLeft = 0;

/** Whether the line that was indexed last fits. Throws a `RangeError` if that takes too long to find out here. */
export function fitsIndexed(schema: SchemaNode, line: JsonIndex): boolean {
  if (typeof schema === 'boolean') return schema;
  branchesLeft = MOST_BRANCHES.always + MOST_BRANCHES.perByte * (line.end(line.root) - line.start(line.root));
  return testOf(schema).fits(line, line.root);
}

/** Gives `undefined` where `fitsIndexed` gave up. `accepts` then decides, or says what is wrong with the schema. */
export function unlessTooLong<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

const [ANYTHING, NOTHING]: [Keywords, Keywords] = [{}, { type: [] }];

const testOfKeywords: (node: Keywords) => NodeTest = memo((node) => {
  const isAlias = Object.keys(node).every((keyword) => keyword === '$ref' || ANNOTATIONS.includes(keyword));
  return node.$ref && isAlias ? testOf(node.$ref.target) : new NodeTest(node);
});

function testOf(schema: SchemaNode): NodeTest {
  return testOfKeywords(schema === true ? ANYTHING : schema || NOTHING);
}

class NodeTest {
  /** The kinds of value that may fit, those that are sure to, and those that `accepts` decides. */
  private readonly allowed: number;
  private readonly sure: number;
  private readonly delegated: number;
  /** The kinds of scalar that need nothing but `scalar`. */
  private readonly plain: number;
  private readonly isListed: boolean;
  private readonly exact: ExactRule[];
  private readonly scalar: ScalarTest;
  private readonly branches: Branches;
  private readonly not: NodeTest | undefined;
  private readonly condition: [NodeTest, NodeTest, NodeTest] | undefined;
  private readonly plans = new ByShape((shape) => this.prunedPlanFor(shape));
  private readonly memberTests = new Map<string | undefined, NodeTest[]>();
  /** Made on first use, as are the tests of members, since a schema may hold itself. */
  private items: { prefix: NodeTest[]; rest: NodeTest; fewest: number; most: number } | undefined;

  constructor(private readonly schema: Keywords) {
    const { type, $ref, allOf = [], anyOf, oneOf, not, then = true, else: otherwise = true } = schema;
    let examined = type?.includes('integer') ? Kind.OtherNumber : 0;
    this.delegated = 0;
    for (const keyword of Object.keys(schema)) {
      examined |= TESTED.get(keyword) ?? 0;
      if (!TESTED.has(keyword)) this.delegated |= DELEGATED.get(keyword) ?? Kind.Any;
    }
    this.allowed = type?.reduce((kinds, name) => kinds | KINDS_OF_TYPE[name], 0) ?? Kind.Any;
    this.sure = this.allowed & ~examined & ~this.delegated;
    this.isListed = schema.enum !== undefined || schema.const !== undefined;
    this.exact = exactRules(schema);
    this.scalar = new ScalarTest(schema, this.exact);
    this.branches = {
      allOf: [...($ref ? [$ref.target] : []), ...allOf].map(testOf),
      anyOf: anyOf?.map(testOf),
      oneOf: oneOf?.map(testOf),
    };
    this.not = not === undefined ? undefined : testOf(not);
    this.condition =
      schema.if === undefined ? undefined : [testOf(schema.if), testOf(then), testOf(otherwise)];
    this.plain = this.hasBranches(this.branches) ? 0 : this.allowed & ~this.delegated & ~Kind.Container;
  }

  fits(line: JsonIndex, node: number): boolean {
    const kind = line.kind(node);
    if (kind & this.sure) return true;
    return kind & this.plain ? this.scalar.fits(line, node, kind) : this.examine(line, node, kind);
  }

  private examine(line: JsonIndex, node: number, kind: Kind): boolean {
    if (!(kind & this.allowed)) return false;
    if (kind & this.delegated || (kind & Kind.Container && this.isListed))
      return accepts(this.schema, line.value(node));
    let { branches } = this;
    if (kind === Kind.Object) {
      const shape = line.shape(node);
      const plan = shape ? this.plans.get(shape) : this.planFor(line.keys(node));
      if (plan === null) return false;
      const first = line.childrenAt(node);
      for (const { position, test } of plan.members)
        if (!test.fits(line, line.lists[first + position] as number)) return false;
      branches = plan;
    } else if (!(kind === Kind.Array ? this.itemsFit(line, node) : this.scalar.fits(line, node, kind)))
      return false;
    return !this.hasBranches(branches) || this.branchesFit(branches, line, node);
  }

  private hasBranches({ allOf, anyOf, oneOf }: Branches): boolean {
    return allOf.length > 0 || (anyOf ?? oneOf ?? this.not ?? this.condition) !== undefined;
  }

  private itemsFit(line: JsonIndex, array: number): boolean {
    const { prefix, rest, fewest, most } = (this.items ??= {
      prefix: this.schema.prefixItems?.map(testOf) ?? [],
      rest: testOf(this.schema.items ?? true),
      fewest: this.schema.minItems ?? 0,
      most: this.schema.maxItems ?? Infinity,
    });
    const count = line.childCount(array);
    if (count < fewest || count > most) return false;
    for (let at = 0; at < count; at++)
      if (!(at < prefix.length ? (prefix[at] as NodeTest) : rest).fits(line, line.child(array, at)))
        return false;
    for (const { keyword, holds } of this.exact)
      if (keyword === 'uniqueItems' && count > 1 && !holds(line.value(array))) return false;
    return true;
  }

  private branchesFit({ allOf, anyOf, oneOf }: Branches, line: JsonIndex, node: number): boolean {
    if (--branchesLeft < 0) throw new RangeError('too many branches');
    for (const test of allOf) if (!test.fits(line, node)) return false;
    if (anyOf && countFitting(anyOf, 1, line, node) !== 1) return false;
    if (oneOf && countFitting(oneOf, 2, line, node) !== 1) return false;
    const { not, condition } = this;
    if (not?.fits(line, node)) return false;
    return !condition || condition[condition[0].fits(line, node) ? 1 : 2].fits(line, node);
  }

  private planFor(keys: Keys): Plan {
    const { schema, branches } = this;
    if (!(this.allowed & Kind.Object) || !allowsKeys(schema, keys)) return null;
    const members: NonNullable<Plan>['members'] = [];
    for (const [key, position] of keys)
      for (const test of this.testsOfMember(key)) members.push({ position, test });
    const dependents = Object.entries(schema.dependentSchemas ?? {}).filter(([key]) => keys.has(key));
    const allOf = [...branches.allOf, ...dependents.map(([, each]) => testOf(each))];
    return { allOf, anyOf: branches.anyOf, oneOf: branches.oneOf, members };
  }

  /** A shape comes again and again, so it pays to leave out the branches that its keys alone break. */
  private prunedPlanFor(shape: Shape): Plan {
    const plan = this.planFor(shape.keys);
    if (!plan || plan.members.some(({ test }) => test.allowed === 0)) return null;
    const mayFit = (test: NodeTest): boolean => test.plans.get(shape) !== null;
    const [anyOf, oneOf] = [plan.anyOf?.filter(mayFit), plan.oneOf?.filter(mayFit)];
    if (!plan.allOf.every(mayFit) || anyOf?.length === 0 || oneOf?.length === 0) return null;
    // A tag such as "type" refuses the wrong branches of a union soonest.
    const members = plan.members.sort((a, b) => Number(b.test.isListed) - Number(a.test.isListed));
    return { allOf: plan.allOf, anyOf, oneOf, members };
  }

  private testsOfMember(key: string): NodeTest[] {
    const { properties = {}, patternProperties } = this.schema;
    // The keys that the schema does not name may be endless, and are all alike unless it has patterns.
    const name = Object.hasOwn(properties, key) ? key : undefined;
    const known = this.memberTests.get(name);
    if (known) return known;
    const tests = schemasOfMember(this.schema, key)
      .map(testOf)
      .filter(({ sure }) => sure !== Kind.Any);
    if (name !== undefined || !patternProperties) this.memberTests.set(name, tests);
    return tests;
  }
}

function countFitting(tests: NodeTest[], most: number, line: JsonIndex, node: number): number {
  let count = 0;
  for (const test of tests) if (test.fits(line, node) && ++count === most) break;
  return count;
}

function allowsKeys(schema: Keywords, keys: Keys): boolean {
  const {
    required = [],
    dependentRequired = {},
    minProperties = 0,
    maxProperties = Infinity,
    propertyNames,
  } = schema;
  const hasAll = (names: string[]): boolean => names.every((name) => keys.has(name));
  return (
    hasAll(required) &&
    keys.size >= minProperties &&
    keys.size <= maxProperties &&
    Object.entries(dependentRequired).every(([key, names]) => !keys.has(key) || hasAll(names)) &&
    (propertyNames === undefined || [...keys.keys()].every((key) => accepts(propertyNames, key)))
  );
}
