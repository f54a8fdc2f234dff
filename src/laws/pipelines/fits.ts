import { describeRevision } from '../../contract/git/other-repository.ts';
import type { Fault } from '../../core/fault.ts';
import { noteOf, skipped } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { EnvelopeMisfit } from '../../tools/diff/envelope-fit.ts';
import type { EdgeFit } from '../../tools/diff/pipeline-fit.ts';

const DERIVED = {
  law: 'fits',
  output: [],
  log: [],
  extent: 'derived',
  tried: 0,
  alsoSeen: [],
} satisfies Partial<Fault>;

export const fits = defineLaw({
  name: 'fits',
  about: `
    In a pipeline, all that a stage may give is allowed by the next stage's \`input\`, and all that comes out at the end
    by the schema of each of the pipeline's \`consumers\`. With \`order: any\`, any stage may follow any other. In a graph, each
    edge is held to its own schema too, and to that of its sink. The key and the headers that a stage needs must be
    promised by the one before it, under \`outputKey\`, \`outputHeaders\` or \`passes\`.

    Nothing is run: this is proved from the contracts, and a misfit comes with a message that shows it. What lies outside
    a stage's \`writes\` is known to pass through. Where one stage writes what another reads, the report says so.

    One assumption is made, and listed in the report: nobody sends an optional field that the receiver describes and the
    sender's schema merely lacks. It is not made for a field that \`writes\` names, nor beneath a written place whose
    contents the writer's schema leaves undescribed: anything may be there.`,
  isOfPipelines: true,
  runsNothing: true,
  title: 'Each output fits what comes next',
  sentence: 'the contracts fit together',
  sends: [],
  async judge({ subject, consumers }) {
    const { envelopeMisfitsOf, fitOf, isUnstated, orderingConflicts } = await import(
      '../../tools/diff/pipeline-fit.ts'
    );
    const atEnd = [...consumers].map(([name, needs]) => ({ name, needs }));
    const { edges } = fitOf(subject, atEnd);
    if (edges.length === 0) return skipped('it takes two stages, or a stage and a consumer');
    const misfits = envelopeMisfitsOf(subject, atEnd);
    const weighing = (weight: EnvelopeMisfit['weight']): EnvelopeMisfit[] =>
      misfits.filter((each) => each.weight === weight);
    const notes = [
      ...(subject.pipeline?.revisions ?? []).map(describeRevision),
      ...weighing('assumed').map(({ words }) => words),
      ...subject.edges
        .filter(isUnstated)
        .map(({ name }) => `"${name}" carries error records, which have no schema, so only runs check it.`),
      ...orderingConflicts(subject).conflicts.map(({ words }) => words),
      ...edges.flatMap(({ assumptions }) => assumptions.map(({ pointer, words }) => `${pointer}: ${words}`)),
    ];
    const open = edges.find(({ verdict }) => verdict === 'unknown');
    const [doubt] = weighing('unknown');
    return {
      cases: edges.length,
      faults: [...edges.flatMap(faultsOf), ...weighing('breaking').map(faultOfMisfit)],
      unknown: open
        ? `whether ${open.from} fits ${open.to} cannot be decided: ${open.obstacle?.words}`
        : doubt &&
          `whether "${doubt.from}" gives "${doubt.to}" ${doubt.what} cannot be decided. ${doubt.words}`,
      note: noteOf(new Set(notes), '\n'),
    };
  },
});

function faultsOf({ from, to, toConsumer, breaks, way }: EdgeFit): Fault[] {
  const taker = toConsumer ? `the "${to}" consumer` : `"${to}"`;
  return breaks.map(({ pointer, words, witness }) => ({
    ...DERIVED,
    kind: `${way?.name ?? `${from} ${to}`} ${pointer}`,
    summary: `"${from}" may give a message that ${taker} does not take.`,
    facts: [
      ...(way
        ? ([
            ['edge', way.name],
            ['held to', way.demand],
          ] as Fault['facts'])
        : []),
      ['at', pointer || '(the whole message)'],
      ['why', words],
    ],
    input: [Buffer.from(witness).toString('latin1')],
  }));
}

function faultOfMisfit({ from, to, what, words, witness }: EnvelopeMisfit): Fault {
  return {
    ...DERIVED,
    kind: `${from} ${to} ${what}`,
    summary: `"${from}" does not promise ${what} that "${to}" needs.`,
    facts: [['why', words], ...(witness ? ([['may give', witness]] as Fault['facts']) : [])],
    input: [],
  };
}
