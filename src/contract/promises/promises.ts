import { valueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { registered } from '../../core/plugin-registry.ts';
import type { Contract } from '../contract.ts';
import { isConfined } from '../files/confinement.ts';
import type { DataFile } from '../files/data-file.ts';
import type { Location } from '../files/setup-error.ts';
import { SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import { loadSchemaValue } from '../schema/load.ts';
import { violation } from '../schema/validator.ts';
import type { KnownLaw } from './known-laws.ts';
import { knownLaw, knownLaws, paramsSchema } from './known-laws.ts';
import type { LawName } from './names.ts';

/** The parameters of each promise, as they are written. */
export type PromiseParams = Partial<Record<LawName, Record<string, Json>>>;

const DROP_REPEATS = ['deduplicates', 'unique-jobs'];
/** Each item of `promises` is a name, or a name with its parameters. */
export function readPromises(source: DataFile): Pick<Contract, 'promises' | 'params' | 'dropsRepeats'> {
  const items = (valueAt(source.value, ['promises']) ?? []) as (
    | string
    | Record<string, Record<string, Json>>
  )[];
  const services = Object.keys(valueAt(source.value, ['services']) ?? {});
  const promisable = items.length > 0 ? knownLaws().filter(({ isPromisable }) => isPromisable) : [];
  const entries = items.flatMap((item, index) => {
    const refuse = (problem: string, remedy: string): never => {
      throw new SetupError(problem, remedy, source.locate(['promises', String(index)]));
    };
    const named: [string, PromiseParams[LawName]][] =
      typeof item === 'string' ? [[item, undefined]] : Object.entries(item);
    for (const [name, params] of named) {
      const law = promisable.find((each) => each.name === name);
      // The law may come from the plugins of another repository, which are never loaded.
      if (!law && isConfined()) continue;
      if (!law)
        return refuse(
          `"${name}" is no law that can be promised`,
          suggest(
            name,
            promisable.map((each) => each.name),
          ),
        );
      requireParams(law, params, source.locate(['promises', String(index)]));
      for (const service of [params?.service ?? []].flat() as string[])
        if (!services.includes(service))
          refuse(`the contract names no service "${service}"`, suggest(service, services));
    }
    return named;
  });
  const ofRepeats = new Set(entries.map(([name]) => name).filter((name) => DROP_REPEATS.includes(name)));
  if (ofRepeats.size > 1)
    throw new SetupError(
      '"deduplicates" and "unique-jobs" cannot both be kept',
      'Keep "unique-jobs" if a job that is done may be triggered again, and otherwise "deduplicates".',
      source.locate(['promises']),
    );
  return {
    dropsRepeats: ofRepeats.size > 0,
    promises: entries.map(([name]) => name as LawName),
    params: Object.fromEntries(entries.filter(([, params]) => params)),
  };
}

/** The parameters of a promise, with their defaults. They were validated when the contract was loaded. */
export function paramsOf<Shape>(contract: Contract, law: LawName): Partial<Shape> {
  const defaults = Object.entries(knownLaw(law)?.params?.properties ?? {}).flatMap(([key, schema]) =>
    schema.default === undefined ? [] : [[key, schema.default]],
  );
  return { ...Object.fromEntries(defaults), ...contract.params[law] };
}

function requireParams(law: KnownLaw, given: PromiseParams[LawName], at: Location): void {
  const { name, params: { required = [], examples = [] } = {} } = law;
  if (!given && required.length > 0) {
    const pairs = required.map((key) => `${key}: ${examples[0]?.[key] ?? '…'}`).join(', ');
    throw new SetupError(`"${name}" needs its parameters`, `Write it as "${name}: { ${pairs} }".`, at);
  }
  // The contract's own schema covers the built-in laws.
  const isOfPlugin = registered('law').some((each) => each.name === name);
  const broken = given && isOfPlugin && violation(loadSchemaValue(paramsSchema(law), at), given);
  if (broken)
    throw new SetupError(
      `"${[name, ...broken.path].join('.')}" ${broken.message}`,
      `See the "params" of that law.`,
      at,
    );
}
