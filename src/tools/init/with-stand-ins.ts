import { SetupError } from '../../contract/files/setup-error.ts';
import { valuesIn } from '../../core/json/places.ts';
import { parsePointer } from '../../core/json/pointer.ts';
import { type JsonMessage, messageFromBytes } from '../../core/message.ts';
import { PersonalData } from '../../core/redact/personal-data.ts';
import { Redactor } from '../../core/redact/redactor.ts';

/** Replaces personal data in the traffic with stand-ins. The draft is inferred from the result, so it cannot leak any. */
export function withStandIns(traffic: JsonMessage[], pointers: string[]): JsonMessage[] {
  if (pointers.length === 0) return traffic;
  for (const pointer of pointers) {
    const places = pointer.startsWith('/') ? [parsePointer(pointer)] : [];
    if (traffic.every(({ value }) => valuesIn(value, places).length === 0))
      throw new SetupError(
        `--redact ${pointer} names nothing in the traffic`,
        'Write a JSON Pointer, such as /user/email or /cards/*/number.',
      );
  }
  const data = new PersonalData(pointers.map(parsePointer));
  for (const message of traffic) data.noteGiven(message);
  const redactor = new Redactor(data);
  return traffic.map(
    ({ bytes, origin }) =>
      messageFromBytes(Buffer.from(redactor.json(bytes.toString())), origin) as JsonMessage,
  );
}
