import type { Path } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import type { Expression } from './cel.ts';
import { fromCel } from './cel-values.ts';

/** The fields and constants that meet in one test of a rule, such as `input.cents >= 100000`. */
export interface Comparison {
  /** Each as the keys that lead to it from a message, without list indexes. */
  fields: Path[];
  constants: Json[];
}

const TESTS = /^(_[=!<>]=?_|@in|startsWith|endsWith|contains|matches)$/;

export function comparisonsIn(root: Expression): Comparison[] {
  const comparisons: Comparison[] = [];

  /** What an expression mentions outside the tests within it. `locals` has the lists that loop variables run over. */
  function mentions(expression: Expression | undefined, locals: ReadonlyMap<string, Path[]>): Comparison {
    const inAll = (parts: (Expression | undefined)[]): Comparison =>
      merged(parts.map((part) => mentions(part, locals)));
    const under = (operand: Expression | undefined, key: string): Comparison => {
      const { fields, constants } = mentions(operand, locals);
      return { fields: fields.map((path) => [...path, key]), constants };
    };
    const kind = expression?.exprKind;
    switch (kind?.case) {
      case 'constExpr': {
        const { case: type, value } = kind.value.constantKind;
        const isAimedAt = type === 'int64Value' || type === 'doubleValue' || type === 'stringValue';
        return { fields: [], constants: isAimedAt ? [fromCel(value) as Json] : [] };
      }
      case 'identExpr': {
        // A field of the output may have passed through from the input.
        const isMessage = /^(input|outputs?)$/.test(kind.value.name);
        return { fields: locals.get(kind.value.name) ?? (isMessage ? [[]] : []), constants: [] };
      }
      case 'selectExpr':
        return under(kind.value.operand, kind.value.field);
      case 'callExpr': {
        const { function: name, target, args } = kind.value;
        const index = name === '_[_]' ? args[1]?.exprKind : undefined;
        if (index?.case === 'constExpr') {
          const { value } = index.value.constantKind;
          return typeof value === 'string' ? under(args[0], value) : inAll([args[0]]);
        }
        const all = inAll([target, ...args]);
        if (!TESTS.test(name)) return all;
        comparisons.push(all);
        return merged([]);
      }
      case 'comprehensionExpr': {
        const { iterVar, iterRange, loopStep } = kind.value;
        const range = mentions(iterRange, locals);
        comparisons.push(mentions(loopStep, new Map([...locals, [iterVar, range.fields]])));
        return range;
      }
      case 'listExpr':
        return inAll(kind.value.elements);
      case 'structExpr':
        return inAll(
          kind.value.entries.flatMap(({ keyKind, value }) => [
            keyKind.case === 'mapKey' ? keyKind.value : undefined,
            value,
          ]),
        );
      default:
        return merged([]);
    }
  }

  comparisons.push(mentions(root, new Map()));
  return comparisons.filter(({ fields }) => fields.length > 0);
}

function merged(parts: Comparison[]): Comparison {
  return {
    fields: parts.flatMap(({ fields }) => fields),
    constants: parts.flatMap(({ constants }) => constants),
  };
}
