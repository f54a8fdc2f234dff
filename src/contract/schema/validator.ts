import type { ErrorObject, KeywordDefinition, ValidateFunction } from 'ajv';
import { _, Ajv2020 } from 'ajv/dist/2020.js';
import { callRef } from 'ajv/dist/vocabularies/core/ref.js';
import { memo } from '../../core/json/memo.ts';
import { covers, type Places, touches } from '../../core/json/places.ts';
import { type Path, parsePointer } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { contentOf } from './content.ts';
import { describeChoices, type ExactRule, exactKeyword, withDoubles } from './exact-keyword.ts';
import { forAjv, type Names } from './for-ajv.ts';
import { FORMAT_CHECKS } from './formats.ts';
import { type Link, plainLink, quickLink, withErrors } from './link.ts';
import type { Keywords, Reference, SchemaNode } from './node.ts';
import { patternTest } from './patterns/pattern.ts';
import { ReferenceBudget } from './references.ts';
import { usesUnevaluated } from './search.ts';

export interface Violation {
  path: Path;
  keyword: string;
  /** Reads on from the name of the place: "must be string". */
  message: string;
}

type Compiler = (node: Keywords) => ValidateFunction;

/** Errors that only sum up those of their branches. */
const SUMMARIES = ['anyOf', 'oneOf', 'if'];
const referenceBudget = new ReferenceBudget();
const compilers = new Map<string, Compiler>();
const validatorOf = memo((node: Keywords) => compile(node, false));

/** Whether the value fits. Each node is compiled on first use. */
export function accepts(node: SchemaNode, value: Json): boolean {
  return typeof node === 'boolean' ? node : run(validatorOf(node), value);
}

/** Why the value does not fit, `excused` places aside. In a union, the branch that matched furthest explains it. */
export function violation(node: SchemaNode, value: Json, excused: Places = []): Violation | undefined {
  if (typeof node === 'boolean')
    return node ? undefined : { path: [], keyword: 'false', message: 'is not allowed' };
  const validate = excused.length === 0 ? validatorOf(node) : compile(node, true);
  if ((excused.length === 0 && run(validate, value)) || withErrors(() => run(validate, value)))
    return undefined;
  return (validate.errors ?? [])
    .map(describe)
    .filter(
      ({ path, keyword }) =>
        !covers(excused, path) && !(SUMMARIES.includes(keyword) && touches(excused, path)),
    )
    .reduce<Violation | undefined>(
      (best, next) => (best && best.path.length >= next.path.length ? best : next),
      undefined,
    );
}

function run(validate: ValidateFunction, value: Json): boolean {
  try {
    return referenceBudget.within(callExactly, validate, value);
  } catch (error) {
    throw referenceBudget.explain(error);
  }
}

function callExactly(validate: ValidateFunction, value: Json): boolean {
  // The holder gives a bare number a parent, through which the exact keyword finds its digits.
  const holder = withDoubles([value]) as Json[];
  const context = {
    instancePath: '',
    parentData: holder,
    parentDataProperty: 0,
    rootData: holder,
    dynamicAnchors: {},
  };
  return validate(holder[0], context);
}

function describe({ instancePath, keyword, params, message = 'is not valid' }: ErrorObject): Violation {
  const path = parsePointer(instancePath);
  const unknown: unknown = params.additionalProperty ?? params.unevaluatedProperty;
  if (typeof unknown === 'string')
    return { path: [...path, unknown], keyword, message: 'is not an allowed field' };
  if (keyword === 'required')
    return { path: [...path, String(params.missingProperty)], keyword, message: 'is required' };
  if (params.allowedValues)
    return { path, keyword, message: describeChoices(params.allowedValues as Json[]) };
  if ('allowedValue' in params)
    return { path, keyword, message: describeChoices([params.allowedValue as Json]) };
  return { path, keyword, message: keyword === 'false schema' ? 'is not allowed' : message };
}

function compile(node: Keywords, allErrors: boolean): ValidateFunction {
  const tracks = usesUnevaluated(node);
  const chosen = compilers.get(`${allErrors} ${tracks}`) ?? compiler(allErrors, tracks);
  compilers.set(`${allErrors} ${tracks}`, chosen);
  return chosen(node);
}

/**
 * The keyword `follow: N` stands for the Nth link. Its target is compiled when a value first gets there: with
 * `$ref`, ajv compiles all at once and by recursion, which a few hundred linked schemas overflow.
 */
function followKeyword(links: Link[]): KeywordDefinition {
  return {
    keyword: 'follow',
    before: '$ref',
    code(context) {
      const { gen, schema, it } = context;
      const [counter, link] = [referenceBudget, links[schema]].map((ref) =>
        gen.scopeValue('keyword', { ref }),
      );
      if (links[schema]?.reference) gen.code(_`${counter}.spend(${link}.reference)`);
      // Give ajv a fresh set of evaluated properties. Otherwise it adds to the target's set, which is shared between values.
      // It has no prototype, or `constructor` and its like would count as evaluated.
      if (it.opts.unevaluated) it.props ??= gen.var('props', _`Object.create(null)`);
      callRef(context, _`${link}.validate`);
    },
  };
}

/** The keyword `assertsContent: N` stands for the Nth node that asks something of a string's content. */
function contentKeyword(nodes: Keywords[]): KeywordDefinition {
  return {
    keyword: 'assertsContent',
    type: 'string',
    errors: false,
    validate: (at: number, text: string) => acceptsContent(nodes[at] as Keywords, text),
  };
}

export function acceptsContent(node: Keywords, text: string): boolean {
  const content = contentOf(node, text);
  return content !== undefined && accepts(node.contentSchema ?? true, content);
}

function compiler(allErrors: boolean, tracksEvaluated: boolean): Compiler {
  const ruleLists: ExactRule[][] = [];
  const links: Link[] = [];
  const contents: Keywords[] = [];
  const ids = new Map<Reference, number>();
  const parts = new Map<string, number>();
  const ajv = new Ajv2020({
    allErrors,
    strict: false,
    meta: false,
    validateSchema: false,
    logger: false,
    ownProperties: true,
    inlineRefs: false,
    formats: FORMAT_CHECKS,
    keywords: [exactKeyword(ruleLists), followKeyword(links), contentKeyword(contents)],
    code: {
      optimize: false,
      regExp: Object.assign((source: string) => ({ test: patternTest(source), toString: () => source }), {
        code: '',
      }),
    },
  });
  // Tracking what has been evaluated is slow, and crashes on some unions, so it is on only where a keyword needs it.
  ajv.opts.unevaluated = tracksEvaluated;
  const names: Names = {
    tracksEvaluated,
    ofRules: (rules) => ruleLists.push(rules) - 1,
    ofContent: (node) => contents.push(node) - 1,
    ofPart(text, part, node) {
      if (!parts.has(text))
        parts.set(
          text,
          addLink(node, () => ajv.compile(part)),
        );
      return parts.get(text) as number;
    },
    ofReference(reference) {
      const { target } = reference;
      const node = typeof target === 'boolean' ? { allOf: [target] } : target;
      if (!ids.has(reference))
        ids.set(
          reference,
          addLink(node, () => compiled(node), reference),
        );
      return ids.get(reference) as number;
    },
  };
  function addLink(target: Keywords, compile: () => ValidateFunction, reference?: Reference): number {
    // Only a validation that is really run says which properties it has evaluated.
    return (
      links.push(tracksEvaluated ? plainLink(compile, reference) : quickLink(target, compile, reference)) - 1
    );
  }
  const compiled: Compiler = memo((node) => ajv.compile(forAjv(node, names)));
  return compiled;
}
