// Works out what is sure to travel beside the messages on an edge, from the contracts of the stages before it.
import type { Contract } from '../../contract/contract.ts';
import { isSameName, type Labels } from '../../contract/ports/envelope.ts';
import { asDeclared, headerHint } from '../../contract/ports/header-values.ts';
import { anyHeadersOf, type HeaderSchemas } from '../../contract/schema/header-schemas.ts';
import { schemasOfKey } from '../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { type Places, touches } from '../../core/json/places.ts';
import { type Path, startsWith } from '../../core/json/pointer.ts';
import { hintOf } from '../../io/formats/hint.ts';
import { conjuncts } from './compose.ts';
import { ANY_HEADERS } from './header-inclusion.ts';
import { freePlaces } from './passed-through.ts';

export interface KnownEnvelope {
  /** The fields that are known to equal the key. */
  keyedBy: Places;
  headers: HeaderSchemas;
  /** The names of the properties that every message has. */
  properties: string[];
}

/** What a stage's contract says that each input comes with. Of a header with a fixed text, this has only its presence. */
export function neededBy({ envelope, input }: Contract): KnownEnvelope {
  const isAlwaysThere = (place: Path): boolean => {
    let hint = hintOf([input]);
    return place.every((key) => {
      const isItem = hint.types.has('array');
      const isThere = isItem || hint.required.includes(key);
      hint = isItem ? hint.item(Number(key)) : hint.member(key);
      return isThere;
    });
  };
  const namesOf = (labels: Labels): string[] =>
    Object.entries(labels).flatMap(([name, source]) =>
      typeof source === 'string' || isAlwaysThere(source) ? [name] : [],
    );
  const required = namesOf(envelope.headers);
  return {
    keyedBy: envelope.key ? [envelope.key] : [],
    headers: narrowed(envelope.inputHeaders ?? ANY_HEADERS, required.length > 0 ? { required } : true),
    properties: namesOf(envelope.properties),
  };
}

/** The same, with the fixed texts that upstream sends. */
export function sentTo(contract: Contract): KnownEnvelope {
  const needs = neededBy(contract);
  const hint = headerHint(anyHeadersOf(needs.headers));
  const fixed = Object.entries(contract.envelope.headers).flatMap(([name, text]) =>
    typeof text === 'string' ? [[name, { const: asDeclared(text, hint.member(name)) }]] : [],
  );
  return { ...needs, headers: narrowed(needs.headers, { properties: Object.fromEntries(fixed) }) };
}

/** What is known of a message of which both hold. */
export function bothOf(first: KnownEnvelope, second: KnownEnvelope): KnownEnvelope {
  return {
    keyedBy: [...first.keyedBy, ...second.keyedBy],
    headers: narrowed(first.headers, anyHeadersOf(second.headers)),
    properties: [...first.properties, ...second.properties],
  };
}

/** What a stage's main output has, where its input comes by any of these edges. */
export function givenBy(contract: Contract, arrivals: KnownEnvelope[]): KnownEnvelope {
  const {
    outputKey,
    outputHeaders = ANY_HEADERS,
    passesKey,
    passesHeaders,
    passesProperties,
  } = contract.envelope;
  const inAll = <T>(read: (known: KnownEnvelope) => readonly T[]): T[] =>
    arrivals
      .slice(0, 1)
      .flatMap(read)
      .filter((each) => arrivals.every((known) => read(known).map(String).includes(String(each))));
  const passedKeys = passesKey
    ? inAll(({ keyedBy }) => keyedBy).flatMap((place) => placesAfter(contract, place))
    : [];
  const schemas = arrivals.flatMap(({ headers }) => headers.map((each) => each.headers));
  return {
    keyedBy: [...(outputKey ? [outputKey] : []), ...passedKeys],
    headers: narrowed(outputHeaders, passesHeaders.length > 0 ? passed(schemas, passesHeaders) : true),
    properties: inAll(({ properties }) => properties).filter((name) => passesProperties.includes(name)),
  };
}

/** Where an output holds what its input held at this place. */
function placesAfter(contract: Contract, place: Path): Path[] {
  const carried = contract.carries
    .filter(({ from }) => startsWith(place, from))
    .map(({ from, to }) => [...to, ...place.slice(from.length)]);
  return touches(freePlaces(contract), place) ? carried : [place, ...carried];
}

/** What holds of the named headers under every one of these schemas. */
function passed(schemas: SchemaNode[], passing: string[]): Keywords {
  const names = [...new Set(schemas.flatMap((schema) => headerHint(schema).names))].filter((name) =>
    passing.some((each) => isSameName(each, name)),
  );
  const schemaOf = (name: string): SchemaNode => ({
    anyOf: schemas.map((schema) => ({ allOf: schemasOfKey(conjuncts([schema]), name) })),
  });
  return {
    required: names.filter((name) => schemas.every((schema) => headerHint(schema).required.includes(name))),
    properties: Object.fromEntries(names.map((name) => [name, schemaOf(name)])),
  };
}

function narrowed(schemas: HeaderSchemas, more: SchemaNode): HeaderSchemas {
  if (more === true) return schemas;
  return schemas.map(({ payload, headers }) => ({
    payload,
    headers: headers === true ? more : { allOf: [headers, more] },
  }));
}
