import type { Message } from '../core/message.ts';
import type { Contract } from './contract.ts';
import type { SchemaNode } from './schema/node.ts';
import { accepts } from './schema/validator.ts';
import { isValidInput } from './validity.ts';

const NULL: SchemaNode = { type: ['null'] };

/** The fewest and the most outputs that a message may have. */
export function allowedOutputs(contract: Contract, { value = null }: Message): [number, number] {
  return outputsAllowedWhere(contract, (schema) => accepts(schema, value));
}

/** The same, for a message of which only the schemas that it fits are known. */
export function outputsAllowedWhere(
  contract: Contract,
  fits: (schema: SchemaNode) => boolean,
): [number, number] {
  const { kind, keeps, when = true } = contract;
  if (kind === 'aggregate') return [0, Infinity];
  // To a sink, a tombstone asks for a row to be deleted.
  if (contract.query && fits(NULL)) return [0, 0];
  if (kind === 'map' || !fits(when)) return [1, 1];
  if (kind === 'expand') return [0, Infinity];
  if (keeps === undefined) return [0, 1];
  return fits(keeps) ? [1, 1] : [0, 0];
}

/** The fewest and the most outputs and error records, together, that any line may have. */
export function allowedAnswers(contract: Contract, message: Message): [number, number] {
  if (isValidInput(contract, message)) return allowedOutputs(contract, message);
  const { kind, errors } = contract;
  const isAnswered =
    errors?.invalid === 'pass' || (errors?.invalid === 'store' && errors.original !== undefined);
  if (message.value === undefined) return isAnswered ? [1, 1] : [0, 0];
  return [isAnswered && kind === 'map' ? 1 : 0, isOneForOne(contract) ? 1 : Infinity];
}

/** Whether each message has one output at most. */
export function isOneForOne({ kind }: Pick<Contract, 'kind'>): boolean {
  return kind === 'map' || kind === 'filter';
}
