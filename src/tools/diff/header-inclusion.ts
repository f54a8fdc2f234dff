import type { HeaderSchemas } from '../../contract/schema/header-schemas.ts';
import { anyHeadersOf } from '../../contract/schema/header-schemas.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { type Inclusion, inclusionOf, worstOf } from './schemas/inclusion.ts';
import { newSolver } from './schemas/solver.ts';
import type { Sides } from './schemas/wording.ts';

export const ANY_HEADERS: HeaderSchemas = [{ payload: true, headers: true }];

/** Does `to` allow all the headers that `from` allows? Each kind of message is compared with those that may hold its payload. */
export function headerInclusionOf(
  from: HeaderSchemas,
  to: HeaderSchemas,
  options: { sides: Sides; strict?: boolean },
): Inclusion {
  const answers = from.map(({ payload, headers }) => {
    const takers =
      to.length > 1 ? to.filter((each) => newSolver()([payload, each.payload]).kind !== 'none') : to;
    return inclusionOf(asObject(headers), asObject(anyHeadersOf(takers)), options);
  });
  const distinct = <T extends { pointer: string; words: string }>(all: T[]): T[] => [
    ...new Map(all.map((each) => [each.pointer + each.words, each])).values(),
  ];
  return {
    verdict: worstOf(answers.map(({ verdict }) => verdict)),
    breaks: distinct(answers.flatMap(({ breaks }) => breaks)),
    assumptions: distinct(answers.flatMap(({ assumptions }) => assumptions)),
    obstacle: answers.find(({ obstacle }) => obstacle)?.obstacle,
  };
}

function asObject(schema: SchemaNode): SchemaNode {
  return typeof schema === 'object' ? { ...schema, type: ['object'] } : schema && { type: ['object'] };
}
