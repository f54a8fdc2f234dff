// A contract's rules, put to indexed lines. Only the fields that a rule reads are built, and the common operators are
// applied here. The CEL library does the rest, and has the last word on any rule that is not plainly true.
import type { CelResult, CelValue } from '@bufbuild/cel';
import type { Contract } from '../../../contract/contract.ts';
import { cel, type Expression } from '../../../contract/rules/cel.ts';
import { hintOf } from '../../../io/formats/hint.ts';
import type { JsonIndex } from './json-index.ts';
import { operatorNamed } from './rule-operators.ts';
import { fromLibrary, itemsOf, memberReader, type Value, valueIn } from './rule-values.ts';

/** The values of the variables are in `slots`. */
type Evaluator = (slots: Value[]) => Value;
type ExpressionOf<Case> = Extract<Expression['exprKind'], { case: Case }>['value'];

const VARIABLES = ['input', 'output', 'outputs'];

/** Whether every rule surely holds for an input and its outputs. False only means that the library must decide. */
export function ruleTest(
  contract: Pick<Contract, 'rules' | 'input' | 'output'>,
): (input: JsonIndex, output: JsonIndex, outputNodes: number[]) => boolean {
  // A line says nothing of keys, headers or the other inputs.
  if (contract.rules.some(({ uses }) => [...uses].some((name) => !VARIABLES.includes(name))))
    return () => false;
  const [inputHint, outputHint] = [hintOf([contract.input]), hintOf([contract.output, contract.input])];
  const rules = contract.rules.map(({ text, uses }) => ({
    isPerOutput: uses.has('output'),
    evaluate: compiled(cel().library.parse(text).expr, VARIABLES),
  }));
  return (input, output, outputNodes) => {
    const outputs = outputNodes.map((node) => valueIn(output, node, outputHint));
    const slots = [valueIn(input, input.root, inputHint), undefined, outputs];
    for (const { isPerOutput, evaluate } of rules) {
      for (let at = 0; at < (isPerOutput ? outputs.length : 1); at++) {
        slots[1] = outputs[at];
        if (evaluate(slots) !== true) return false;
      }
    }
    return true;
  };
}

/** `scope` names the variable in each slot. */
function compiled(expression: Expression | undefined, scope: string[]): Evaluator {
  const kind = expression?.exprKind;
  if (kind?.case === 'identExpr' && scope.includes(kind.value.name)) {
    const slot = scope.lastIndexOf(kind.value.name);
    return (slots) => slots[slot];
  }
  if (kind?.case === 'selectExpr') {
    const { field, testOnly } = kind.value;
    const [operand, read] = [compiled(kind.value.operand, scope), memberReader(field, testOnly)];
    return (slots) => read(operand(slots));
  }
  if (kind?.case === 'listExpr') {
    const elements = kind.value.elements.map((each) => compiled(each, scope));
    return (slots) => {
      const items = elements.map((element) => element(slots));
      return items.includes(undefined) ? undefined : items;
    };
  }
  if (kind?.case === 'callExpr') return compiledCall(kind.value, scope);
  if (kind?.case === 'comprehensionExpr') return compiledLoop(kind.value, scope);
  const constant = constantOf(expression);
  return () => constant;
}

/** A literal, the name of a type, or a map of constants. */
function constantOf(expression: Expression | undefined): Value {
  const { library, env } = cel();
  const isVariable = (key: string, part: unknown): boolean => key === 'case' && part === 'identExpr';
  const mentions = (part: unknown): boolean =>
    typeof part === 'object' &&
    Object.entries(part ?? {}).some(([key, inner]) => isVariable(key, inner) || mentions(inner));
  // With a variable missing, `has` and `||` would give an answer in place of an error.
  if (!expression || (expression.exprKind.case === 'structExpr' && mentions(expression))) return undefined;
  return fromLibrary((library.plan(env, expression) as () => CelResult)() as CelValue);
}

function compiledCall(
  { function: name, target, args }: ExpressionOf<'callExpr'>,
  scope: string[],
): Evaluator {
  const qualified = target?.exprKind.case === 'identExpr' && `${target.exprKind.value.name}.${name}`;
  const isQualified = qualified && cel().env.funcs.find(qualified) !== undefined;
  const isMethod = target !== undefined && !isQualified;
  const operands = (isMethod ? [target, ...args] : args).map((each) => compiled(each, scope));
  const [first, second, third] = operands as [Evaluator, Evaluator, Evaluator];
  if (name === '_&&_' || name === '_||_') return compiledLogic(operands, name === '_||_');
  if (name === '@not_strictly_false') return first;
  if (name === '_?_:_')
    return (slots) => {
      const condition = first(slots);
      return condition === true ? second(slots) : condition === false ? third(slots) : undefined;
    };
  const { quickly, byLibrary } = operatorNamed(isQualified ? qualified : name, isMethod);
  if (!quickly || operands.length > 2) return (slots) => byLibrary(operands.map((operand) => operand(slots)));
  return (slots) => {
    const left = first(slots);
    const right = second?.(slots);
    return quickly(left, right) ?? byLibrary([left, right].slice(0, operands.length));
  };
}

/** In CEL, one operand that is `decisive` settles the result, even if another is an error. */
function compiledLogic(operands: Evaluator[], decisive: boolean): Evaluator {
  return (slots) => {
    let result: Value = !decisive;
    for (const operand of operands) {
      const value = operand(slots);
      if (value === decisive) return decisive;
      if (value !== !decisive) result = undefined;
    }
    return result;
  };
}

/** What `all`, `exists`, `map` and the like stand for. */
function compiledLoop(loop: ExpressionOf<'comprehensionExpr'>, scope: string[]): Evaluator {
  const [total, item] = [scope.length, scope.length + 1];
  const inner = [...scope, loop.accuVar, loop.iterVar];
  const [range, start] = [compiled(loop.iterRange, scope), compiled(loop.accuInit, scope)];
  const [goesOn, step] = [compiled(loop.loopCondition, inner), compiled(loop.loopStep, inner)];
  const result = compiled(loop.result, inner);
  return (slots) => {
    const items = itemsOf(range(slots));
    if (!items) return undefined;
    slots[total] = start(slots);
    for (const each of items) {
      slots[item] = each;
      if (goesOn(slots) === false) break;
      slots[total] = step(slots);
      if (slots[total] === undefined) return undefined;
    }
    return result(slots);
  };
}
