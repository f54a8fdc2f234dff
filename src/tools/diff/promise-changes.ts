import type { Contract } from '../../contract/contract.ts';
import type { ParamSchema } from '../../contract/promises/known-laws.ts';
import { knownLaw } from '../../contract/promises/known-laws.ts';
import { describeBackoff, waitAfter } from '../../contract/services/retrying.ts';
import { parseDuration } from '../../contract/stage.ts';
import { same } from '../../core/json/differences.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { Replacement } from './contract-schemas.ts';
import type { ContractChange, Weight } from './finding.ts';

/** Changes to the parameters of the laws that both contracts promise, and to their retry settings. */
export function promiseFindings({ before, after, sides: { from, to } }: Replacement): ContractChange[] {
  const changed = (
    part: string,
    was: Json | undefined,
    is: Json | undefined,
    weight: Weight,
  ): ContractChange[] =>
    same(was, is)
      ? []
      : [{ weight, part, words: `It is ${shown(is)} in ${to}, and ${shown(was)} in ${from}.` }];
  const promised = before.promises.filter((law) => after.promises.includes(law));
  const [old, next] = [before, after].map(({ errors }) => errors?.callTimeoutMs);
  return [
    ...promised.flatMap((law) => {
      const [was, is] = [before.params[law] ?? {}, after.params[law] ?? {}];
      return Object.keys({ ...was, ...is }).flatMap((key) =>
        changed(
          `promises.${law}.${key}`,
          was[key],
          is[key],
          weighParam(knownLaw(law)?.params?.properties?.[key] ?? {}, was[key], is[key]),
        ),
      );
    }),
    ...changed(
      'errors.requeues',
      Boolean(before.errors?.requeues),
      Boolean(after.errors?.requeues),
      'breaking',
    ),
    ...changed('errors.backoff', backoffText(before), backoffText(after), weighBackoff(before, after)),
    // A shorter timeout needs a faster service and a longer one delays messages, so both are breaking.
    ...changed('errors.callTimeout', old && `${old} ms`, next && `${next} ms`, old ? 'breaking' : 'added'),
  ];
}

/** A bound may be tightened. Any other parameter must stay as it was. */
function weighParam(schema: ParamSchema, was: Json | undefined, is: Json | undefined): Weight {
  const tighter = schema['x-tighter'];
  const listed = (param: Json | undefined): string => [param].flat().map(shown).sort().join();
  // Ignore the order of a list, and treat a single value as a list of one.
  if (!tighter) return listed(was) === listed(is) ? 'noted' : 'breaking';
  const isDuration = schema.pattern !== undefined;
  const amount = (param = schema.default): number => {
    if (param === undefined) return schema['x-unbounded'] ? Infinity : Number.NaN;
    return isDuration ? parseDuration(String(param)) : Number(param);
  };
  if (amount(was) === amount(is)) return 'noted';
  return (tighter === 'lower' ? amount(is) < amount(was) : amount(is) > amount(was)) ? 'added' : 'breaking';
}

/** A service may rely on the minimum wait before each retry, so shortening a wait is breaking. */
function weighBackoff(before: Contract, after: Contract): Weight {
  const tries = Math.min(before.errors?.attempts ?? 2, after.errors?.attempts ?? 2);
  const least = ({ errors }: Contract, failures: number): number =>
    Math.round(waitAfter(errors?.backoff, failures)[0]);
  const gains = Array.from({ length: tries - 1 }, (_, at) => least(after, at + 1) - least(before, at + 1));
  return gains.some((gain) => gain < 0) ? 'breaking' : gains.some((gain) => gain > 0) ? 'added' : 'noted';
}

function backoffText({ errors }: Contract): string | undefined {
  return errors?.backoff && describeBackoff(errors.backoff);
}

function shown(param: Json | undefined): string {
  return param === undefined ? 'not set' : typeof param === 'string' ? param : stringifyJson(param);
}
