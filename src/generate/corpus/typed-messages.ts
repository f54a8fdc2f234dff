// The messages that an Avro or Protobuf schema calls for, and that its translation to JSON Schema does not suggest.

import { type Contract, waiverOf } from '../../contract/contract.ts';
import { UNKNOWN_ENUM } from '../../contract/promises/names.ts';
import { type Meaning, meaningOf, nativesOf } from '../../contract/schema/native/native.ts';
import { formatPointer, type Path, withValueAt } from '../../core/json/pointer.ts';
import { isObject, type Json, members } from '../../core/json/value.ts';
import { type JsonMessage, messageFromValue } from '../../core/message.ts';
import { type Hint, hintOf } from '../../io/formats/hint.ts';
import { staysFit } from '../values/fits.ts';
import { type Context, contextOf } from './context.ts';
import { fateOf } from './edits/example-edits.ts';
import { waivedHazards } from './hazards.ts';
import { builderFor, type MessageBuilder, type MessageDraft } from './message-builder.ts';
import { outlineOf } from './outline.ts';

/** A place in a message, and what its type says of it. */
interface Site {
  base: Json;
  path: Path;
  value: Json;
  meaning: Meaning;
}

const MOST = { models: 300, modelBytes: 20_000, sites: 150, unknownSymbols: 4 };
const NEWER_FIELDS = { avro: { newer_field: 'text' }, protobuf: { '#9998': 'text', '#9999': 7 } };

/** Defaults, odd bytes and the last instant of a day, and then messages from a newer writer. `models` are valid messages. */
export function typedMessages(
  context: Context,
  builder: MessageBuilder,
  models: JsonMessage[],
): JsonMessage[] {
  const { contract } = context;
  const sites = sitesIn(context, models);
  const probes = sites.flatMap((site) =>
    (site.meaning.probes ?? []).map((value) => draft(site, value, 'a value of its type')),
  );
  const drafts = [...probes, ...withUnknownFields(contract, sites), ...withUnknownValues(contract, sites)];
  return drafts
    .filter(({ base, value }) => contract.output === contract.input || staysFit(contract.output, base, value))
    .flatMap((each) => builder.print(each));
}

/** In Avro, a symbol that the enum lacks breaks `input`, so these are among the bad messages. */
export function withUnknownSymbols(contract: Contract, seed: number, models: JsonMessage[]): JsonMessage[] {
  const context = contextOf(contract);
  const sites = sitesIn(context, models).filter(({ meaning }) => typeof meaning.unknownValue === 'string');
  if (sites.length === 0) return [];
  const builder = builderFor(context, outlineOf(context), seed + 2, models);
  const renamed = sites.slice(0, MOST.unknownSymbols).map((site) => {
    const [own] = builder.print({ value: site.base, origin: '', fixed: [site.path] });
    return { ...site, base: own?.value ?? site.base };
  });
  return withUnknownValues(contract, renamed).map(({ value, origin }) => ({
    ...messageFromValue(value, origin),
    generated: true,
  }));
}

type Draft = MessageDraft & { base: Json; value: Json };

function draft({ base, path }: Site, value: Json, what: string): Draft {
  const origin = `${what} at ${formatPointer(path) || 'the top'}`;
  return { base, value: withValueAt(base, path, value), origin, fixed: isObject(value) ? [] : [path] };
}

/** A newer writer can be read only where fields have numbers, or where each message says which schema wrote it. */
function hasNewerWriters({ codecs }: Contract): boolean {
  const { format, context } = codecs?.input ?? {};
  return format?.name === 'protobuf' || (format?.name === 'avro' && Boolean(context?.hasRegistry));
}

function withUnknownFields(contract: Contract, sites: Site[]): Draft[] {
  if (!hasNewerWriters(contract) || waivedHazards(contract).includes('unknown-fields')) return [];
  return sites.flatMap((site) => {
    const { value, meaning } = site;
    if (!meaning.record || !isObject(value)) return [];
    const newer = draft(
      site,
      { ...value, ...NEWER_FIELDS[meaning.record.format] },
      'a field of a newer writer',
    );
    return [{ ...newer, hazard: 'unknown-fields' as const }];
  });
}

function withUnknownValues(contract: Contract, sites: Site[]): Draft[] {
  if (!hasNewerWriters(contract) || waiverOf(contract, UNKNOWN_ENUM)) return [];
  return sites.flatMap((site) =>
    site.meaning.unknownValue === undefined
      ? []
      : [draft(site, site.meaning.unknownValue, 'an enum value of a newer writer')],
  );
}

/** The first place of each type in the models. Records are taken again for each fate, which may take another path through the stage. */
function sitesIn(context: Context, models: JsonMessage[]): Site[] {
  const { input, generate } = context.contract;
  if (nativesOf(input).length === 0) return [];
  const sites: Site[] = [];
  const seen = new Map<Meaning, Set<string | undefined>>();
  const root = hintOf([input]);
  for (const { value: base } of models
    .filter(({ bytes }) => bytes.length <= MOST.modelBytes)
    .slice(0, MOST.models)) {
    const fate = fateOf(context, base);
    const visit = (value: Json, hint: Hint, path: Path): void => {
      for (const meaning of hint.nodes.map(meaningOf)) {
        const fates = seen.get(meaning) ?? new Set();
        const key = meaning.record ? fate : '';
        const isWanted = meaning.record
          ? isObject(value)
          : (meaning.unknownValue ?? (generate === 'schema' ? meaning.probes?.[0] : undefined)) !== undefined;
        if (!isWanted || fates.has(key)) continue;
        seen.set(meaning, fates.add(key));
        sites.push({ base, path, value, meaning });
      }
      for (const [key, part] of members(value))
        visit(part, Array.isArray(value) ? hint.item(Number(key)) : hint.member(key), [...path, key]);
    };
    visit(base, root, []);
  }
  return sites.slice(0, MOST.sites);
}
