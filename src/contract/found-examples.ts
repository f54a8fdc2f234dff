// The file in which `check --for` keeps what it finds. It is only ever appended to, so a user may edit it.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import type { JsonMessage, Message } from '../core/message.ts';
import type { Contract } from './contract.ts';
import { displayPath, SetupError } from './files/setup-error.ts';
import { readTraffic } from './traffic.ts';

export function foundFileOf({ file }: Contract): string {
  return `${file.replace(/(\.contract)?\.\w+$/, '')}.found.ndjson`;
}

export function readFound(contract: Contract): JsonMessage[] {
  const file = foundFileOf(contract);
  return existsSync(file) ? readTraffic(file, contract.input) : [];
}

export function appendFound(contract: Contract, messages: Message[]): void {
  const file = foundFileOf(contract);
  try {
    const isLineOpen = existsSync(file) && /[^\n]$/.test(readFileSync(file, 'utf8'));
    appendFileSync(file, (isLineOpen ? '\n' : '') + messages.map(({ bytes }) => `${bytes}\n`).join(''));
  } catch (error) {
    const problem = `cannot write ${displayPath(file)}: ${(error as Error).message}`;
    throw new SetupError(problem, '"--for" keeps what it finds beside the contract.');
  }
}
