import { isDeepStrictEqual } from 'node:util';
import type { Contract, Kind } from '../../contract/contract.ts';
import type { Rule } from '../../contract/rules/rule.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { OUTAGE_STATUS } from '../../contract/services/retrying.ts';
import type { Route, Service } from '../../contract/services/service.ts';
import { covers } from '../../core/json/places.ts';
import { formatPointer, type Path } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import { aggregateFindings } from './aggregates.ts';
import { placeFindings } from './contract-places.ts';
import { acceptanceFindings, type Replacement, schemaFindings } from './contract-schemas.ts';
import { envelopeFindings } from './envelope-diff.ts';
import type { ContractChange, Weight } from './finding.ts';
import { promiseFindings } from './promise-changes.ts';

/** Each kind allows every behaviour of the kinds before it. */
const TIGHTEST_FIRST: Kind[] = ['map', 'filter', 'expand'];

/** Every way in which a neighbour could tell the two contracts apart. */
export function contractFindings(replacement: Replacement): ContractChange[] {
  return [
    ...schemaFindings(replacement),
    ...placeFindings(replacement),
    ...guaranteeFindings(replacement),
    ...ruleFindings(replacement),
    ...settingFindings(replacement),
    ...envelopeFindings(replacement),
    ...promiseFindings(replacement),
    ...aggregateFindings(replacement),
    ...serviceFindings(replacement),
  ];
}

/** What neighbouring stages may rely on: the contract's key, and a phrase that follows "OLD" or "NEW" in the report. */
function guaranteesOf(contract: Contract): [part: string, words: string][] {
  const { id, errors, envelope } = contract;
  const at = (path: Path): string => `"${formatPointer(path)}"`;
  const all: [string, string | false | undefined][] = [
    ...contract.promises.map((law): [string, string] => ['promises', `promises "${law}"`]),
    ...contract.carries.map(({ from, to }): [string, string] => [
      'carries',
      `carries ${at(from)} to ${at(to)}`,
    ]),
    ...envelope.passesHeaders.map((name): [string, string] => [
      'passes',
      `passes the header "${name.toLowerCase()}" on`,
    ]),
    ...envelope.passesProperties.map((name): [string, string] => [
      'passes',
      `passes the property "${name}" on`,
    ]),
    ['outputKey', envelope.outputKey && `keys each output by ${at(envelope.outputKey)}`],
    ['passes', envelope.passesKey && 'passes the key on'],
    ['id', id && `identifies messages by ${id.map(at).sort().join(' and ')}`],
    ['numbers', contract.numbers === 'exact' && 'keeps every digit of every number'],
    ['stateful', !contract.stateful && 'treats each message without regard to earlier ones'],
    ['errors', errors?.original && `stores a failed message at ${at(errors.original)} of an error record`],
    ['errors', errors?.reason && `gives the reason at ${at(errors.reason)} of an error record`],
    [
      'errors',
      errors?.reasonHeader && `gives the reason in the header "${errors.reasonHeader}" of an error record`,
    ],
    ['errors', errors && `has the policy "${errors.invalid}" for bad input`],
    ['errors', errors?.invalid !== 'exit' && 'carries on after bad input'],
    ['errors', errors && `has the policy "${errors.exhausted}" after its last try`],
    ['errors.retryAfter', errors?.retryAfter && 'waits as long as Retry-After says'],
    ...(errors?.permanent ?? []).map((status): [string, string] => [
      'errors.permanent',
      `tries once on ${status}`,
    ]),
    ...(errors?.transient ?? [])
      .filter((fault) => fault !== OUTAGE_STATUS)
      .map((fault): [string, string] => ['errors.transient', `tries again after ${JSON.stringify(fault)}`]),
  ];
  return all.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
}

function guaranteeFindings({ before, after, sides: { from, to } }: Replacement): ContractChange[] {
  const only = (these: Contract, those: Contract): [string, string][] => {
    const shared = new Set(guaranteesOf(those).map(([, words]) => words));
    return guaranteesOf(these).filter(([, words]) => !shared.has(words));
  };
  const waivedOnlyBy = (these: Contract, those: Contract): string[] =>
    these.waivers
      .filter(
        ({ name, at }) =>
          !those.waivers.some(
            (other) => other.name === name && (!other.at || (at && covers([other.at], at))),
          ),
      )
      .map(({ name, at }) => `waives "${name}"${at ? ` at ${formatPointer(at)}` : ''}`);
  return [
    ...only(before, after).map(([part, words]) =>
      finding('breaking', part, `${from} ${words}; ${to} does not.`),
    ),
    ...only(after, before).map(([part, words]) =>
      finding('added', part, `${to} ${words}; ${from} does not.`),
    ),
    ...waivedOnlyBy(after, before).map((words) =>
      finding('breaking', 'waive', `${to} ${words}; ${from} does not.`),
    ),
    ...waivedOnlyBy(before, after).map((words) =>
      finding('added', 'waive', `${from} ${words}; ${to} does not.`),
    ),
  ];
}

/** Rules are matched by what they say, so a new name is no change. Whether one rule implies another is not worked out. */
function ruleFindings({ before, after, sides: { from, to } }: Replacement): ContractChange[] {
  const only = (these: Contract, those: Contract): Rule[] =>
    these.rules.filter(({ normalText }) => !those.rules.some((other) => other.normalText === normalText));
  const [gone, added] = [only(before, after), only(after, before)];
  return [
    ...gone.map(({ name, text }) => {
      const changed = added.find((rule) => rule.name === name);
      return changed
        ? finding(
            'unknown',
            'rules',
            `The rule "${name}" is ${changed.text} in ${to}, and ${text} in ${from}.`,
          )
        : finding('breaking', 'rules', `${from} has the rule "${name}", ${text}; ${to} does not.`);
    }),
    ...added
      .filter(({ name }) => !gone.some((rule) => rule.name === name))
      .map(({ name, text }) =>
        finding('added', 'rules', `${to} has the rule "${name}", ${text}; ${from} does not.`),
      ),
  ];
}

function settingFindings({ before, after, sides: { from, to } }: Replacement): ContractChange[] {
  function changed<T>(
    part: string,
    read: (contract: Contract) => T,
    weigh: (was: T, is: T) => Weight,
  ): ContractChange[] {
    const [was, is] = [read(before), read(after)];
    if (was === is) return [];
    return [
      finding(weigh(was, is), part, `It is ${is ?? 'not set'} in ${to}, and ${was ?? 'not set'} in ${from}.`),
    ];
  }
  const safeIf = (isSafe: boolean): Weight => (isSafe ? 'added' : 'breaking');
  const isTighter = (was: Kind, is: Kind): boolean =>
    TIGHTEST_FIRST.includes(is) && TIGHTEST_FIRST.indexOf(is) < TIGHTEST_FIRST.indexOf(was);
  const preambleOf = ({ preamble }: Contract): string => canonical(preamble.map(({ value }) => value));
  return [
    ...changed(
      'kind',
      ({ kind }) => kind,
      (was, is) => safeIf(isTighter(was, is)),
    ),
    ...changed(
      'maxBytes',
      ({ maxBytes }) => maxBytes,
      (was = Infinity, is = Infinity) => safeIf(is > was),
    ),
    ...changed(
      'errors.attempts',
      ({ errors }) => errors?.attempts,
      (was = 0, is = 0) => safeIf(is > was),
    ),
    ...changed(
      'key',
      ({ envelope }) => envelope.key && formatPointer(envelope.key),
      (_, is) => safeIf(is === undefined),
    ),
    ...changed(
      'stage',
      ({ name }) => name,
      () => 'noted',
    ),
    ...(preambleOf(before) === preambleOf(after)
      ? []
      : [
          finding(
            safeIf(after.preamble.length === 0),
            'preamble',
            `${to} and ${from} need different messages first.`,
          ),
        ]),
  ];
}

/**
 * A deployment must provide every service and route that the stage calls, so needing more is breaking and needing
 * fewer is not.
 */
function serviceFindings(replacement: Replacement): ContractChange[] {
  const { before, after, sides } = replacement;
  const { from, to } = sides;

  function compare<T extends { response?: SchemaNode }>(
    part: string,
    was: T[],
    is: T[],
    nameOf: (each: T) => string,
    more: (part: string, was: T, is: T) => ContractChange[],
  ): ContractChange[] {
    const gone = was.filter((each) => !is.map(nameOf).includes(nameOf(each)));
    return [
      ...gone.map((each) => finding('added', part, `${from} calls "${nameOf(each)}"; ${to} does not.`)),
      ...is.flatMap((each) => {
        const [earlier, inner] = [
          was.find((other) => nameOf(other) === nameOf(each)),
          `${part}.${nameOf(each)}`,
        ];
        if (!earlier) return [finding('breaking', part, `${to} needs "${nameOf(each)}"; ${from} does not.`)];
        const answers = acceptanceFindings(
          `${inner}.response`,
          earlier.response ?? true,
          each.response ?? true,
          replacement,
        );
        return [...answers, ...more(inner, earlier, each)];
      }),
    ];
  }
  const differing = <T>(part: string, was: T, is: T, keys: (keyof T & string)[]): ContractChange[] =>
    keys
      .filter((key) => was[key] !== is[key])
      .map((key) =>
        finding(
          'breaking',
          `${part}.${key}`,
          `It is ${is[key] ?? 'not set'} in ${to}, and ${was[key] ?? 'not set'} in ${from}.`,
        ),
      );

  return compare<Service>(
    'services',
    before.services,
    after.services,
    ({ name }) => name,
    (part, was, is) => [
      ...differing(part, was, is, ['env', 'url']),
      ...compare<Route>(
        `${part}.routes`,
        was.routes,
        is.routes,
        ({ pattern }) => pattern,
        (inner, old, next) => [
          ...differing(inner, old, next, ['status']),
          ...(isDeepStrictEqual(old.bulk, next.bulk)
            ? []
            : [finding('breaking', `${inner}.bulk`, `${to} and ${from} look keys up in different ways.`)]),
        ],
      ),
    ],
  );
}

function finding(weight: Weight, part: string, words: string): ContractChange {
  return { weight, part, words };
}
