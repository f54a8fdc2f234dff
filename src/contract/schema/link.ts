import type { ErrorObject, ValidateFunction } from 'ajv';
import { isObject, type Json } from '../../core/json/value.ts';
import { mayFit } from './branch-index.ts';
import type { Keywords, Reference } from './node.ts';

type Validate = ((...given: Parameters<ValidateFunction>) => boolean) & { errors?: ErrorObject[] | null };

/** How one compiled schema calls another: the target of a `$ref`, or a large field. */
export interface Link {
  reference?: Reference;
  validate: Validate;
}

/** An object with fewer is validated as quickly as it is remembered. */
const MANY_PROPERTIES = 12;
const RULED_OUT: ErrorObject = { keyword: 'false schema', instancePath: '', schemaPath: '', params: {} };
let areErrorsWanted = false;

/** Runs a validation whose errors will be read. It enters every branch, so that the nearest miss is among them. */
export function withErrors<Result>(validation: () => Result): Result {
  areErrorsWanted = true;
  try {
    return validation();
  } finally {
    areErrorsWanted = false;
  }
}

/** A link that compiles its target when a value first gets there. */
export function plainLink(compile: () => ValidateFunction, reference?: Reference): Link {
  const link: Link = { reference, validate: (...given) => (link.validate = compile())(...given) };
  return link;
}

/**
 * The same, but it spares two kinds of object: one that plainly belongs to another branch, and a large one that has
 * fitted before. Generated messages share most of their parts. So no value may be changed once it has been validated.
 */
export function quickLink(target: Keywords, compile: () => ValidateFunction, reference?: Reference): Link {
  const fitted = Object.keys(target.properties ?? {}).length < MANY_PROPERTIES ? undefined : new WeakSet();
  let compiled: ValidateFunction | undefined;
  const validate: Validate = (value, context) => {
    const object = isObject(value as Json) ? value : undefined;
    if (object && fitted?.has(object)) return true;
    if (object && !areErrorsWanted && !mayFit(target, object)) {
      validate.errors = [RULED_OUT];
      return false;
    }
    compiled ??= compile();
    const fits = compiled(value, context);
    validate.errors = compiled.errors;
    if (fits && object) fitted?.add(object);
    return fits;
  };
  return { reference, validate };
}
