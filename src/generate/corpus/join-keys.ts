import type { Contract } from '../../contract/contract.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { typesAt } from '../../contract/schema/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import { shapesAt } from '../values/declared.ts';
import { randomOf } from '../values/random.ts';
import { LEAN } from '../values/search.ts';
import { type Shape, shapeOf } from '../values/shape.ts';
import { solve } from '../values/solve.ts';

const NULL: SchemaNode = { type: ['null'] };

/** Schemas that hold each join key to what a partner may have, where the two inputs have any value in common. */
export function keysThatCanMeet({ input, inputs, joins }: Contract): SchemaNode[] {
  return [...joins].flatMap(([name, { mainKey, partnerKey }]) =>
    mainKey.flatMap((place, at) => {
      const ofPartner = shapesAt(inputs.get(name) ?? true, partnerKey[at] as Path).map(
        ({ nodes }): SchemaNode => ({ allOf: nodes }),
      );
      const canMeet = ({ nodes }: Shape): boolean =>
        ofPartner.some((schema) => solve(shapeOf(...nodes, schema), randomOf(0), LEAN).value !== undefined);
      if (!shapesAt(input, place).some(canMeet)) return [];
      // A null key meets nothing, and is still worth sending.
      const branches: SchemaNode[] = [
        ...ofPartner,
        ...(typesAt(input, place).includes('null') ? [NULL] : []),
      ];
      const allowed = branches.length > 1 ? { anyOf: branches } : (branches[0] as SchemaNode);
      return [place.reduceRight<SchemaNode>((inner, key) => ({ properties: { [key]: inner } }), allowed)];
    }),
  );
}
