import type { Contract } from '../contract/contract.ts';
import type { HazardName } from '../contract/names.ts';
import { isIntegerLiteral, toDouble } from '../json/number.ts';
import { isNumber, type Json } from '../json/value.ts';

type Recogniser = (value: Json, key: string | undefined) => boolean;

const RECOGNISERS: Partial<Record<HazardName, Recogniser>> = {
  int64: (value) => isNumber(value) && isIntegerLiteral(value) && !Number.isSafeInteger(toDouble(value)),
};

/** Whether this value, under this key, is a case of a hazard that the contract waives. */
export function isWaivedHazard(contract: Contract, value: Json, key: string | undefined): boolean {
  return contract.waivers.some(({ name }) => RECOGNISERS[name as HazardName]?.(value, key));
}
