import type { CelFunc, CelInput, CelResult } from '@bufbuild/cel';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { type DataFile, textsAt } from '../files/data-file.ts';
import { type Location, SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import { cel, type Expression } from './cel.ts';
import { fromCel } from './cel-values.ts';
import { type Comparison, comparisonsIn } from './comparisons.ts';

const VARIABLES = [
  'input',
  'inputs',
  'output',
  'outputs',
  'inputKey',
  'outputKey',
  'inputHeaders',
  'outputHeaders',
  'inputProperties',
  'outputProperties',
] as const;
const TYPE_NAMES = [
  'int',
  'uint',
  'double',
  'string',
  'bool',
  'bytes',
  'list',
  'map',
  'null_type',
  'type',
  'google',
];

export type Variable = (typeof VARIABLES)[number];
export type Bindings = Partial<Record<Variable, CelInput>>;

/** A condition in CEL on a message and what came of it. */
export interface Rule {
  name: string;
  text: string;
  /** The same for rules that differ only in spaces, quotes and comments. */
  normalText: string;
  uses: ReadonlySet<Variable>;
  /** What it compares, at which generation aims. */
  comparisons: Comparison[];
  /** `undefined` if it holds. */
  test(bindings: Bindings): RuleFailure | undefined;
  /** Its text with values in place of the fields, and if it is a comparison, the value of each side. */
  explain(bindings: Bindings): { filledIn: string; sides?: [Json, Json] };
}

export interface RuleFailure {
  /** Why it could not be evaluated. Without this, it was false. */
  error?: string;
  /** The error lies in the rule itself, or in a part that reads only the input, so it says nothing of the stage. */
  isOfInput?: boolean;
}

export function readsEnvelope({ uses }: Rule): boolean {
  return [...uses].some((variable) => /(Key|Headers|Properties)$/.test(variable));
}

export function readRules(source: DataFile): Rule[] {
  return Object.entries(textsAt(source, ['rules'])).map(([name, text]) =>
    compileRule(name, text, source.locate(['rules', name])),
  );
}

export function compileRule(name: string, text: string, at?: Location): Rule {
  const { library, env } = cel();
  const refuse = (problem: string, remedy: string): never => {
    throw new SetupError(`the rule "${name}" ${problem}`, remedy, at);
  };
  const root = parsed(text, (problem) => refuse(`is not CEL: ${problem}`, 'See docs/reference/rules.md.'));
  const { uses, readsOutput, operands } = inspect(root, refuse);
  if (!readsOutput.has(root.id))
    refuse(
      'says nothing of the output',
      'Use "output" or "outputs". A condition on the input belongs in its schema.',
    );
  const evaluate = library.plan(env, root) as (bindings: Bindings) => CelResult;
  return {
    name,
    text: text.trim(),
    normalText: library.unparse(library.parse(text)),
    uses,
    comparisons: comparisonsIn(root),
    test(bindings) {
      const result = evaluate(bindings);
      if (typeof result === 'boolean') return result ? undefined : {};
      if (!library.isCelError(result)) return { error: 'it is neither true nor false', isOfInput: true };
      // Where a function refuses a null, the error lists the types of its operands, and the null is the one at fault.
      const types: string[] = /applied to '(.*)'$/.exec(result.message)?.[1]?.match(/\w+(\(.*?\))?/g) ?? [];
      const culprit = operands.get(result.exprId)?.[types.indexOf('null_type')] ?? result.exprId;
      return {
        error: result.message,
        isOfInput:
          /parsing regexp/.test(result.message) || (culprit !== undefined && !readsOutput.has(culprit)),
      };
    },
    explain: (bindings) => ({ filledIn: filledIn(text.trim(), bindings), sides: sidesOf(root, bindings) }),
  };
}

function parsed(text: string, refuse: (problem: string) => never): Expression {
  try {
    return cel().library.parse(text).expr;
  } catch (error) {
    return refuse((error as Error).message.replace(/^<input>:/, 'at ').split('\n')[0] as string);
  }
}

/** Collects what a rule mentions, and refuses a name that CEL does not know, which would otherwise fail on every message. */
function inspect(
  root: Expression,
  refuse: (problem: string, remedy: string) => never,
): {
  uses: Set<Variable>;
  readsOutput: Set<bigint>;
  operands: Map<bigint | undefined, bigint[]>;
} {
  const overloads = [...cel().env.funcs];
  const functions = overloads.map(({ name }) => name);
  const operands = new Map<bigint | undefined, bigint[]>();
  const [uses, readsOutput] = [new Set<Variable>(), new Set<bigint>()];

  /** `locals` says of each loop variable whether it comes from the output. */
  function visit(expression: Expression | undefined, locals: ReadonlyMap<string, boolean>): boolean {
    const reads = expression !== undefined && readsOutputIn(expression, locals);
    if (reads) readsOutput.add(expression.id);
    return reads;
  }

  function readsOutputIn({ id, exprKind }: Expression, locals: ReadonlyMap<string, boolean>): boolean {
    const inAny = (parts: (Expression | undefined)[], scope = locals): boolean =>
      parts.map((part) => visit(part, scope)).includes(true);
    switch (exprKind.case) {
      case 'identExpr': {
        const { name } = exprKind.value;
        if (locals.has(name) || TYPE_NAMES.includes(name)) return locals.get(name) ?? false;
        const variable = VARIABLES.find((each) => each === name);
        uses.add(variable ?? refuse(`uses "${name}", which is not defined`, suggest(name, VARIABLES)));
        return name.startsWith('output');
      }
      case 'callExpr': {
        const { function: name, target, args } = exprKind.value;
        const prefix = target?.exprKind.case === 'identExpr' && target.exprKind.value.name;
        if (functions.includes(`${prefix}.${name}`)) return inAny(args);
        if (/^[a-z]/i.test(name) && !functions.includes(name))
          refuse(
            `calls "${name}", which is no function`,
            suggest(
              name,
              functions.filter((each) => /^[a-z]/.test(each)),
            ),
          );
        const fits = (each: CelFunc): boolean =>
          each.name === name && each.arguments.length === args.length && !each.target === !target;
        if (/^[a-z]/i.test(name) && !overloads.some(fits))
          refuse(
            `calls "${name}" in a way that it cannot be called`,
            'Check its arguments, and whether it is a method.',
          );
        operands.set(
          id,
          [target ?? [], args].flat().map((each) => each.id),
        );
        return inAny([target, ...args]);
      }
      case 'comprehensionExpr': {
        const { iterVar, iterRange, accuVar, loopStep } = exprKind.value;
        const isOverOutput = visit(iterRange, locals);
        return (
          inAny([loopStep], new Map([...locals, [iterVar, isOverOutput], [accuVar, false]])) || isOverOutput
        );
      }
      case 'selectExpr':
        return inAny([exprKind.value.operand]);
      case 'listExpr':
        return inAny(exprKind.value.elements);
      case 'structExpr':
        return inAny(
          exprKind.value.entries.flatMap(({ keyKind, value }) => [
            keyKind.case === 'mapKey' ? keyKind.value : undefined,
            value,
          ]),
        );
      default:
        return false;
    }
  }

  visit(root, new Map());
  return { uses, readsOutput, operands };
}

/** A string, a `has()`, or a path such as `input.items[0].price`, without any method that is called on it. */
const STRING_OR_PATH =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\bhas\([^()]*\)|(?<![\w.])(?:in|out)put\w*(?:\.\w+\b(?!\()|\[(?:\d+|"[^"]*"|'[^']*')\])*/g;

function filledIn(text: string, bindings: Bindings): string {
  return text.replace(STRING_OR_PATH, (part) => {
    const value = /^["']/.test(part) ? undefined : evaluated(cel().library.parse(part).expr, bindings);
    return value === undefined ? part : stringifyJson(value);
  });
}

function sidesOf({ exprKind }: Expression, bindings: Bindings): [Json, Json] | undefined {
  if (exprKind.case !== 'callExpr' || !/^_[=!<>]=?_$/.test(exprKind.value.function)) return undefined;
  const [left, right] = exprKind.value.args.map((side) => evaluated(side, bindings));
  return left === undefined || right === undefined ? undefined : [left, right];
}

function evaluated(expression: Expression, bindings: Bindings): Json | undefined {
  const { library, env } = cel();
  const result = (library.plan(env, expression) as (bindings: Bindings) => CelResult)(bindings);
  if (library.isCelError(result)) return undefined;
  // A timestamp or a duration is shown as text.
  const text = env.funcs.find('string')?.call(0, undefined, [result]);
  const value = fromCel(result);
  return value === undefined && typeof text === 'string' ? text : value;
}
