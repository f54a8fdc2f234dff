import type { Contract } from '../../contract/contract.ts';
import { type Edge, isToDownstream, shapeOf } from '../../contract/graphs/graph.ts';
import { contractNeeding } from '../../contract/graphs/needs.ts';
import { isSameName } from '../../contract/ports/envelope.ts';
import { headerHint } from '../../contract/ports/header-values.ts';
import { allowsHeader } from '../../contract/ports/label-limits.ts';
import type { Rule } from '../../contract/rules/rule.ts';
import { headersDescribedWith } from '../../contract/schema/header-schemas.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Subject } from '../../contract/subject.ts';
import { formatPointer, parsePointer } from '../../core/json/pointer.ts';
import { ANY_HEADERS, headerInclusionOf } from './header-inclusion.ts';
import { bothOf, givenBy, type KnownEnvelope, neededBy, sentTo } from './known-envelope.ts';
import type { Consumer } from './pipeline-fit.ts';

/** Something that `to` needs beside each message, and that `from` is not known to give. */
export interface EnvelopeMisfit {
  from: string;
  to: string;
  /** As in `the header "tenant"`. */
  what: string;
  words: string;
  /** Headers that `from` may give and `to` refuses, as JSON. */
  witness?: string;
  /** `assumed` where no contract could promise it, and `unknown` where one may, in a way that we cannot follow. */
  weight: 'breaking' | 'unknown' | 'assumed';
}

interface Producer {
  name: string;
  gives: KnownEnvelope;
  rules: Rule[];
}

interface Taker {
  name: string;
  needs: KnownEnvelope;
  contract?: Contract;
}

const NOTHING_KNOWN: KnownEnvelope = { keyedBy: [], headers: ANY_HEADERS, properties: [] };

/** The keys, headers and properties that do not fit, on each edge of a pipeline and for each of its consumers. */
export function envelopeMisfitsOf(subject: Subject, consumers: readonly Consumer[] = []): EnvelopeMisfit[] {
  const atEnd = consumers.flatMap(({ name, needs }) => takerOfSchema(name, needs));
  return subject.pipeline?.order === 'any' ? inAnyOrder(subject, atEnd) : alongEdges(subject, atEnd);
}

function inAnyOrder({ stages }: Subject, atEnd: Taker[]): EnvelopeMisfit[] {
  return stages.flatMap((first) => {
    const { name, contract } = first;
    const takers = stages.filter((each) => each !== first).map(takerOfStage);
    // As with the fields, this asks only whether the stage spoils a message that the next would have taken.
    const after = (arriving: KnownEnvelope): Producer => ({
      name,
      gives: givenBy(contract, [arriving]),
      rules: contract.rules,
    });
    const atStart = stages.map((each) => neededBy(each.contract)).reduce(bothOf);
    return [...takers, ...atEnd].flatMap((taker) => misfitsOf(after(atStart), taker));
  });
}

function alongEdges({ stages, edges }: Subject, atEnd: Taker[]): EnvelopeMisfit[] {
  const arriving = new Map<Edge, KnownEnvelope>();
  return shapeOf(edges).order.flatMap((index) => {
    const { name, contract } = stages[index] as Subject['stages'][number];
    const arrivals = edges
      .filter(({ to, input }) => to === index && input === undefined)
      .map((edge) => arriving.get(edge) ?? sentTo(contract));
    // A record from the error store has no schema, and so nor have its headers.
    const leaving = edges.filter(({ from, port }) => from === index && port !== 'errors');
    return leaving.flatMap((edge) => {
      const described = headersDescribedWith(contract.outputs.get(edge.port));
      const isMain = edge.port === 'output';
      const gives = isMain
        ? givenBy(contract, arrivals)
        : { ...NOTHING_KNOWN, headers: described ?? ANY_HEADERS };
      const next = stages[edge.to ?? -1];
      const takers = [
        ...(next ? takersAt(next, edge.input) : []),
        ...takerOfSchema(edge.name, edge.schema),
        ...takerOfSchema(edge.sink ?? '', edge.needs),
        ...(isToDownstream(edge) ? atEnd : []),
      ];
      const misfits = takers.flatMap((taker) =>
        misfitsOf({ name, gives, rules: isMain ? contract.rules : [] }, taker),
      );
      // Each stage is taken to get what it needs, so that a misfit is reported once.
      if (next && misfits.length === 0) arriving.set(edge, bothOf(gives, neededBy(next.contract)));
      return isMain
        ? misfits
        : misfits.map((each) => (described && each.witness ? each : assumedOf(each, edge)));
    });
  });
}

function assumedOf(misfit: EnvelopeMisfit, { port }: Edge): EnvelopeMisfit {
  const words = `It is taken that the "${port}" output has ${misfit.what}, which "${misfit.to}" needs.`;
  return { ...misfit, words, weight: 'assumed' };
}

function takerOfStage({ name, contract }: { name: string; contract: Contract }): Taker {
  return { name, needs: neededBy(contract), contract };
}

/** What the contract says of keys and headers is about its main input. A named one has only those of its schema. */
function takersAt(stage: { name: string; contract: Contract }, input: string | undefined): Taker[] {
  return input === undefined
    ? [takerOfStage(stage)]
    : takerOfSchema(stage.name, stage.contract.inputs.get(input));
}

function takerOfSchema(name: string, schema: SchemaNode | undefined): Taker[] {
  const contract = contractNeeding(schema);
  if (contract) return [takerOfStage({ name, contract })];
  const headers = headersDescribedWith(schema);
  return headers ? [{ name, needs: { ...NOTHING_KNOWN, headers } }] : [];
}

function misfitsOf(producer: Producer, taker: Taker): EnvelopeMisfit[] {
  const { name: from, gives, rules } = producer;
  const { name: to, needs } = taker;
  const unpromised = (
    what: string,
    remedy: string,
    rule: Rule | undefined,
    witness?: string,
  ): EnvelopeMisfit => ({
    from,
    to,
    what,
    witness,
    weight: rule ? 'unknown' : 'breaking',
    words: rule ? `Only its rule "${rule.name}" speaks of it, and rules are not weighed. ${remedy}` : remedy,
  });
  const keys = needs.keyedBy
    .map(formatPointer)
    .filter((pointer) => !gives.keyedBy.map(formatPointer).includes(pointer))
    .map((pointer) =>
      unpromised(
        `the key ${pointer}`,
        `Give "${from}" "outputKey: ${pointer}". Or give it "passes: { key: true }", if its own "key" is that field and it leaves the field alone.`,
        rules.find(({ uses }) => uses.has('outputKey')),
      ),
    );
  const properties = needs.properties
    .filter((name) => !gives.properties.includes(name))
    .map((name) => {
      const misfit = unpromised(`the property "${name}"`, '', undefined);
      const words = `It is taken that "${from}" sets the property "${name}", which "${to}" needs.`;
      return { ...misfit, words, weight: 'assumed' as const };
    });

  const missing = [...new Set(needs.headers.flatMap(({ headers }) => headerHint(headers).required))];
  const { breaks, obstacle } = headerInclusionOf(gives.headers, needs.headers, { sides: { from, to } });
  const headers = breaks.map(({ pointer, keyword, words, witness }) => {
    const [name = missing.find((each) => words.includes(`"${each}"`))] = parsePointer(pointer);
    const remedy = `Promise it under "outputHeaders" of "${from}". Or name it under "passes", if "${from}" is sure to get it.`;
    return unpromised(
      name === undefined ? 'the headers' : `the header "${name}"`,
      keyword === 'required' ? `${words} ${remedy}` : words,
      rules.find(({ uses, text }) => uses.has('outputHeaders') && text.includes(name ?? '')),
      witness,
    );
  });
  const undecided = obstacle && {
    from,
    to,
    what: 'the headers',
    words: obstacle.words,
    weight: 'unknown' as const,
  };
  return [
    ...keys,
    ...headers,
    ...(undecided ? [undecided] : []),
    ...wrongTexts(producer, taker),
    ...properties,
  ];
}

/** A fixed text may be just one that the consumer takes, so it is a misfit only if the producer can never give it. */
function wrongTexts({ name: from, gives }: Producer, { name: to, contract }: Taker): EnvelopeMisfit[] {
  return Object.entries(contract?.envelope.headers ?? {}).flatMap(([name, text]): EnvelopeMisfit[] => {
    const isDescribed = contract?.envelope.inputHeaders?.some(({ headers }) =>
      headerHint(headers).names.some((each) => isSameName(each, name)),
    );
    if (
      typeof text !== 'string' ||
      isDescribed ||
      gives.headers.some(({ headers }) => allowsHeader(headers, name, text))
    )
      return [];
    const words = `"${to}" is sent "${text}" in it, which "${from}" never gives.`;
    return [{ from, to, what: `the header "${name}"`, words, weight: 'breaking' }];
  });
}
