import type { Contract, Kind, Policy } from '../../../contract/contract.ts';
import { displayPath } from '../../../contract/files/setup-error.ts';
import { revisionHolding } from '../../../contract/git/other-repository.ts';
import { describeJoin } from '../../../contract/inputs/join.ts';
import type { LawName } from '../../../contract/promises/names.ts';
import type { SchemaNode } from '../../../contract/schema/node.ts';
import { describeBackoff, type Retrying } from '../../../contract/services/retrying.ts';
import type { Service } from '../../../contract/services/service.ts';
import { describeCommand, type Stage } from '../../../contract/stage.ts';
import type { Places } from '../../../core/json/places.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { type Block, joined, knownFacts, paragraphs, type Text } from '../../../report/html/content.ts';
import { clip } from '../../../report/text.ts';
import { undeclared, useOf } from '../contract-fields.ts';
import type { ContractSpec, Model } from '../model.ts';
import { projectPath } from '../results/fingerprints.ts';
import { MOST_FIELDS, schemaFields } from '../schema-fields.ts';
import { schemaText } from './constraints.ts';
import { consumerSections } from './consumer-section.ts';
import { envelopeSection } from './envelope-section.ts';
import { failureList } from './failure-list.ts';
import { fieldList } from './field-list.ts';
import { constraintsText, isNamed, typeText, useText } from './field-pages.ts';
import type { Links } from './links.ts';
import type { Page } from './page.ts';
import { exampleSection, resultsSection } from './result-blocks.ts';
import { strengthSection } from './strength-section.ts';
import { readinessMark } from './verdict-blocks.ts';
import { windowsSection } from './windows-section.ts';

const KINDS: Record<Kind, string> = {
  map: 'one message out for each one in',
  filter: 'none or one out for each one in',
  expand: 'any number out for each one in',
  aggregate: 'an output may come from many inputs',
};
const POLICIES: Record<Policy, string> = {
  store: 'It goes to the error store.',
  drop: 'It is dropped.',
  pass: 'It is passed on.',
  exit: 'The stage exits.',
};

export function contractPage(model: Model, spec: ContractSpec, links: Links): Page {
  const { contract } = spec;
  return {
    path: links.pathOf(contract),
    sort: 'Contract',
    title: contract.name,
    blocks: [
      ...paragraphs(contract.description),
      summary(model, contract, links),
      ...windowsSection(contract),
      ...implementations(model, spec, links),
      failureList(model, links, spec),
      ...exampleSection(spec, [contract], links),
      ...fields(model, spec, links),
      ...consumerSections(model, contract, links),
      ...envelopeSection(contract),
      ...ruleTable(contract),
      ...strengthSection(model, spec),
      ...namedInputs(contract),
      ...namedOutputs(contract),
      ...errorPolicy(contract),
      ...services(contract.services),
      ...resultsSection(model, spec, contract.name, [contract], links),
    ],
  };
}

export function placesText(places: Places | undefined, links: Links): Text {
  if (places === undefined || places.some((place) => place.length === 0)) return 'the whole message';
  return places.length > 0 ? joined(places.map((place) => links.toField(formatPointer(place)))) : 'nothing';
}

function summary(model: Model, contract: Contract, links: Links): Block {
  const schema = (node?: SchemaNode): Text | undefined =>
    node === undefined ? undefined : { code: clip(schemaText(node), 600) };
  const pipelines = model.pipelines.filter(({ contracts }) => contracts.includes(contract));
  const facts: [string, Text | undefined | false][] = [
    ['Version', contract.version],
    ['Kind', `${contract.kind}: ${KINDS[contract.kind]}`],
    ['Reads', placesText(contract.reads, links)],
    ['Writes', placesText(contract.writes, links)],
    ['Has work when', schema(contract.when)],
    ['Keeps', schema(contract.keeps)],
    ['Control messages', schema(contract.control)],
    ['Identified by', contract.id && placesText(contract.id, links)],
    [
      'Promises',
      contract.promises.length > 0 && joined(contract.promises.map((law) => promise(contract, law))),
    ],
    ['State', contract.stateful && 'It remembers earlier messages.'],
    ['Numbers', contract.numbers === 'exact' && 'Every digit is kept.'],
    ['Largest message', contract.maxBytes !== undefined && `${contract.maxBytes} bytes`],
    ['Part of', pipelines.length > 0 && joined(pipelines.map(({ pipeline }) => links.to(pipeline)))],
    [
      'Defined in',
      {
        code: revisionHolding(contract.file)
          ? displayPath(contract.file)
          : projectPath(model.root, contract.file),
      },
    ],
  ];
  return { facts: knownFacts(facts) };
}

function promise({ params }: Contract, law: LawName): Text {
  const parameters = Object.entries(params[law] ?? {}).map(
    ([name, value]): Text => [
      `${name}: `,
      { code: typeof value === 'string' ? value : stringifyJson(value) },
    ],
  );
  return [
    { link: law, to: 'laws', anchor: law },
    parameters.length > 0 ? [' (', joined(parameters), ')'] : '',
  ];
}

function implementations(model: Model, spec: ContractSpec, links: Links): Block[] {
  if (spec.lineUps.length === 0) return [];
  const rows = spec.lineUps.map((lineUp): Text[] => {
    const { description, command } = lineUp.stages[0] as Stage;
    return [
      [{ link: lineUp.label, to: links.pathOf(lineUp) }, description ? { note: description } : ''],
      { code: describeCommand(command) },
      readinessMark(model, spec, lineUp, links),
    ];
  });
  return [
    { heading: 'Implementations' },
    { table: 'Implementations', layout: 'list', head: ['Stage', 'Runs', 'Can it ship?'], rows },
  ];
}

function fields(model: Model, { contract, fields, isCut }: ContractSpec, links: Links): Block[] {
  const rows = fields.map((field) => ({
    path: field.path,
    isNamed: isNamed(model, field.pointer),
    cells: [
      links.toField(field.pointer),
      useText(field),
      typeText(field),
      constraintsText(field),
      field.description,
    ],
  }));
  const others = useOf(contract, undeclared(['\0'])).passes
    ? 'Any other field passes through unchanged.'
    : 'No promise is made of any other field.';
  const cut = isCut
    ? `The schema is large: only the ${MOST_FIELDS} fields nearest its top are known here, and those that the contract names. `
    : '';
  return [
    { heading: 'Fields' },
    ...fieldList('Fields', ['Field', 'Use', 'Type', 'Constraints', 'Description'], rows),
    { paragraph: (rows.length > 0 ? cut : 'The schema names no field. ') + others },
  ];
}

function ruleTable({ rules }: Contract): Block[] {
  if (rules.length === 0) return [];
  const rows = rules.map(({ name, text }): Text[] => [name, { code: text.replace(/\s*\n\s*/g, ' ') }]);
  return [{ heading: 'Rules' }, { table: 'Rules', layout: 'list', head: ['Rule', 'Must be true'], rows }];
}

function namedInputs({ inputs, joins }: Contract): Block[] {
  if (inputs.size === 0) return [];
  const rows = [...inputs].map(([name, schema]): Text[] => {
    const join = joins.get(name);
    return [name, join ? describeJoin(join) : 'not stated', { code: clip(schemaText(schema), 600) }];
  });
  return [
    { heading: 'Named inputs' },
    { table: 'Named inputs', layout: 'list', head: ['Input', 'Join', 'Schema'], rows },
  ];
}

function namedOutputs({ outputs }: Contract): Block[] {
  if (outputs.size === 0) return [];
  const rows = [...outputs].map(([name, schema]): Text[] => [name, { code: clip(schemaText(schema), 600) }]);
  return [
    { heading: 'Named outputs' },
    { table: 'Named outputs', layout: 'list', head: ['Output', 'Schema'], rows },
  ];
}

function errorPolicy({ errors, services }: Contract): Block[] {
  const heading = { heading: 'Errors' };
  if (!errors)
    return [
      heading,
      { paragraph: 'It has no error store. A bad line must not stop it, nor harm the messages around it.' },
    ];
  const { original, reason, reasonHeader, attempts, invalid, exhausted } = errors;
  const policy = (name: Policy): string => (name === 'store' && !original ? 'Not stated.' : POLICIES[name]);
  const facts: [string, Text][] = [['Bad input', policy(invalid)]];
  const each = errors.requeues ? 'message, which goes back on its queue' : 'request';
  if (attempts) facts.push([`Tries for each ${each}`, String(attempts)], ...retrying(errors));
  if (attempts || services.length > 0) facts.push(['A message whose last try fails', policy(exhausted)]);
  if (original) {
    const holds: Text =
      original.length > 0 ? ['The message at ', { code: formatPointer(original) }] : 'The message itself';
    const inHeader: Text = reasonHeader ? [', and the reason in the header ', { code: reasonHeader }] : '';
    facts.push([
      'An error record',
      [holds, reason ? [', and the reason at ', { code: formatPointer(reason) }] : inHeader, '.'],
    ]);
  }
  return [heading, { facts }];
}

function retrying({ backoff, retryAfter, permanent, transient, callTimeoutMs }: Retrying): [string, Text][] {
  return knownFacts([
    ['Wait between tries', backoff && describeBackoff(backoff)],
    ['After status 429', retryAfter && 'It waits as long as Retry-After says.'],
    ['Tried once', permanent?.join(', ')],
    ['Tried again, as 503 is', transient?.join(', ')],
    ['A call is given up after', callTimeoutMs !== undefined && `${callTimeoutMs} ms`],
  ]);
}

function services(all: Service[]): Block[] {
  if (all.length === 0) return [];
  const rows = all.map(({ name, env, url, response, routes }): Text[] => {
    const answers = schemaFields(response ?? true).fields.filter(({ path }) => path.length === 1);
    return [
      name,
      joined([...(env ? [['in ', { code: env }]] : []), ...(url ? [{ code: url }] : [])], ' or '),
      routes.length > 0
        ? joined(routes.map(({ pattern, status }) => [{ code: pattern }, ` (${status})`]))
        : 'any',
      joined(answers.map(({ path, type }) => [{ code: formatPointer(path) }, ` (${type})`])),
    ];
  });
  return [
    { heading: 'Services' },
    { table: 'Services', layout: 'list', head: ['Service', 'Address', 'Routes', 'Answers with'], rows },
  ];
}
