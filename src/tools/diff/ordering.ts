import type { Contract } from '../../contract/contract.ts';
import { holding, not } from '../../contract/schema/compose.ts';
import { declaredKeys, mentionedKeys } from '../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import { covers, type Places } from '../../core/json/places.ts';
import { formatPointer, type Path } from '../../core/json/pointer.ts';
import { inPlace } from './compose.ts';
import { overlap } from './contract-places.ts';
import { rulesOf } from './schemas/rules.ts';
import { saysNothing } from './schemas/same-schema.ts';
import { newSolver } from './schemas/solver.ts';

/** A reason why two stages may give different results in different orders. Only running them shows whether they do. */
interface OrderingConflict {
  writer: string;
  other: string;
  /** The key in the other stage's contract that uses the written place. */
  through: 'reads' | 'when' | 'keeps' | 'writes';
  written: string;
  used: string;
  words: string;
}

interface OrderingReport {
  conflicts: OrderingConflict[];
  /** Stages with no `reads`. They may depend on anything, so a conflict can be neither shown nor ruled out. */
  undeclared: { stage: string; words: string }[];
}

/** A place that a schema inspects: its whole value (`isWhole`), or only its presence and type. */
interface Inspection {
  path: Path;
  isWhole: boolean;
}

const VERBS = {
  reads: 'reads',
  when: 'tests, in "when",',
  keeps: 'tests, in "keeps",',
  writes: 'also writes',
};
const LOOKS_AT_ALL = ['enum', 'const', 'uniqueItems', 'unevaluatedProperties', 'unevaluatedItems'];
const COUNTS_MEMBERS = ['minProperties', 'maxProperties', 'propertyNames', 'minItems', 'maxItems'];

/** For `order: any`: each place where one stage writes what another depends on. */
export function orderingConflicts({ pipeline, stages }: Subject): OrderingReport {
  if (pipeline?.order !== 'any') return { conflicts: [], undeclared: [] };
  const conflicts = stages.flatMap((writer, at) =>
    stages.flatMap((other, index) => (index === at ? [] : conflictsBetween(writer, other, at < index))),
  );
  const undeclared = stages.flatMap(({ name, contract }, at) => {
    const writers = stages.filter((other, index) => index !== at && writtenBy(other.contract).length > 0);
    if (contract.reads || writers.length === 0) return [];
    const names = writers.map((writer) => writer.name).join(', ');
    return [
      {
        stage: name,
        words: `${name} has no "reads", so it may depend on anything, such as what is written by ${names}. Add "reads" to rule that out.`,
      },
    ];
  });
  return { conflicts, undeclared };
}

function writtenBy({ writes, volatile, carries }: Contract): Places {
  const all = [...writes, ...volatile, ...carries.map(({ to }) => to)];
  return all.filter(
    (place, at) =>
      !all.some((other, index) => covers([other], place) && (index < at || !covers([place], other))),
  );
}

/** `isFirst` makes sure that two stages writing the same place are reported once, not once for each. */
function conflictsBetween(writer: Stage, other: Stage, isFirst: boolean): OrderingConflict[] {
  const { reads = [], carries, when, keeps } = other.contract;
  const whole = (places: Places): Inspection[] => places.map((path) => ({ path, isWhole: true }));
  const uses: [OrderingConflict['through'], Inspection[]][] = [
    ['reads', whole([...reads, ...carries.map(({ from }) => from)])],
    ['when', inspectionsOf(when ?? true)],
    ['keeps', inspectionsOf(keeps ?? true)],
    ['writes', isFirst ? whole(writtenBy(other.contract)) : []],
  ];
  const shown = (path: Path): string => formatPointer(path) || 'the whole message';
  return writtenBy(writer.contract).flatMap((place) =>
    uses.flatMap(([through, tests]) => {
      const [test] = tests
        .filter(
          ({ path, isWhole }) =>
            overlap(place, path) &&
            (isWhole || place.length <= path.length || mayCreate(writer, place, path)),
        )
        .sort((a, b) => b.path.length - a.path.length);
      if (!test) return [];
      const outcome =
        through === 'writes'
          ? 'whichever comes last has its way'
          : `${other.name} may act differently before it and after it`;
      const words = `${writer.name} writes ${shown(place)}, and ${other.name} ${VERBS[through]} ${shown(test.path)}: ${outcome}.`;
      return [
        {
          writer: writer.name,
          other: other.name,
          through,
          written: formatPointer(place),
          used: formatPointer(test.path),
          words,
        },
      ];
    }),
  );
}

/**
 * Whether writing `place` may create `parent`: writing `/a/b` creates `/a`, unless every message that the stage
 * works on has it.
 */
function mayCreate({ contract }: Stage, place: Path, parent: Path): boolean {
  const present = place
    .slice(0, parent.length)
    .reduceRight<SchemaNode>(
      (inner, key) => (key === '*' ? inner : holding(key, inner)),
      not({ type: ['null'] }),
    );
  return (
    newSolver()([contract.input, contract.when ?? true, { type: ['object'] }, not(present)]).kind !== 'none'
  );
}

function inspectionsOf(schema: SchemaNode): Inspection[] {
  const visits = new Map<Keywords, number>();

  function visit(root: SchemaNode, path: Path, within: Keywords[]): Inspection[] {
    const nodes = inPlace([root]);
    const has = (keywords: string[]): boolean =>
      nodes.some((node) => rulesOf(node).some(({ keyword }) => keywords.includes(keyword)));
    for (const node of nodes) visits.set(node, (visits.get(node) ?? 0) + 1);
    // A recursive or much-shared definition has more paths than can be listed.
    const isEndless = nodes.some((node) => within.includes(node) || (visits.get(node) ?? 0) > 50);
    if (isEndless || has(LOOKS_AT_ALL)) return [{ path, isWhole: true }];
    const here = (...keys: string[]): Inspection => ({ path: [...path, ...keys], isWhole: false });
    const inside = (key: string, child: SchemaNode | undefined): Inspection[] =>
      child === undefined || saysNothing(child)
        ? []
        : [here(key), ...visit(child, [...path, key], [...within, ...nodes])];
    const declared = declaredKeys(nodes);
    const tested = mentionedKeys(nodes.map(({ properties: _, ...rest }) => rest));
    return [
      ...[...tested].map((key) => here(key)),
      ...(has(COUNTS_MEMBERS) ? [here('*')] : []),
      ...declared.flatMap((key) =>
        nodes.flatMap(({ properties = {} }) =>
          Object.hasOwn(properties, key) ? inside(key, properties[key]) : [],
        ),
      ),
      ...nodes
        .flatMap((node) => [
          node.additionalProperties,
          node.items,
          node.contains,
          ...(node.prefixItems ?? []),
          ...Object.values(node.patternProperties ?? {}),
        ])
        .flatMap((child) => inside('*', child)),
    ];
  }

  return visit(schema, [], []);
}
