import { isUtf8 } from 'node:buffer';
import { SetupError } from '../../contract/files/setup-error.ts';
import { survives } from '../../core/json/delimiter.ts';
import { parseJson } from '../../core/json/parse.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Format, FormatDefinition, Framing } from './format.ts';
import { type Call, callFormat, resultOf } from './format-call.ts';
import { FormatError, isFormatError } from './format-error.ts';
import { FormatThread } from './format-thread.ts';
import { delimiterOf, FRAMING_WORDS } from './framing.ts';

/** Wraps a plugin's format, so that calls are synchronous and the plugin's failures are never blamed on the stage. */
export function usersFormat(definition: FormatDefinition): Format {
  const { name, binary, framing, header } = definition;
  requireKeys(definition);
  let thread: FormatThread | undefined;

  function guarded<Result>(method: string, work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (isFormatError(error)) throw error;
      throw new SetupError(
        `the format "${name}" failed in ${method}: ${(error as Error)?.message ?? error}`,
        'That says nothing of the stage. To refuse some bytes or a value, throw a FormatError.',
      );
    }
  }

  function answer(call: Call): Buffer {
    if (thread) return thread.call(call);
    const result = callFormat(definition, call);
    if (typeof (result as Promise<unknown> | undefined)?.then !== 'function') return resultOf(call, result);
    // The thread makes this call again, and reports how it ends.
    Promise.resolve(result).catch(() => {});
    thread = new FormatThread(definition);
    return thread.call(call);
  }

  const checkedFraming = typeof framing === 'object' ? guardedFraming(framing, guarded) : framing;
  const delimiter = delimiterOf({ binary, framing: checkedFraming });
  return {
    ...definition,
    framing: checkedFraming,
    parseArgument: (argument) => argument,
    meaninglessAsInput: { escapes: `${definition.title ?? name} spells its own messages` },
    header:
      header &&
      (({ argument, fields }) => guarded('header', () => Buffer.from(header({ argument, fields })))),
    encode(value, { argument, fields }) {
      const bytes = guarded('encode', () => {
        const written = answer({
          method: 'encode',
          bytes: Buffer.from(stringifyJson(value)),
          argument,
          fields,
        });
        if (binary || isUtf8(written)) return written;
        throw new Error('it gave bytes that are not UTF-8, and does not say "binary: true"');
      });
      if (survives(delimiter, bytes)) return bytes;
      throw new FormatError('its framing does not give the message back');
    },
    decode: (bytes, { argument, fields, header }) =>
      guarded('decode', () =>
        parseJson(answer({ method: 'decode', bytes, argument, fields, header }).toString()),
      ),
  };
}

function guardedFraming(framing: Framing, guarded: <T>(method: string, work: () => T) => T): Framing {
  return {
    frame: (message) => guarded('frame', () => Buffer.concat([framing.frame(message)])),
    split: (bytes) =>
      guarded('split', () => {
        const frame = framing.split(bytes);
        if (!frame || (frame.message && frame.length > 0 && frame.length <= bytes.length)) return frame;
        throw new Error(`it must give a "message", and a "length" from 1 to ${bytes.length}`);
      }),
  };
}

function requireKeys({ name, encode, decode, binary, framing, header }: FormatDefinition): void {
  const refuse = (problem: string): never => {
    throw new SetupError(`the format "${name}" ${problem}`, 'See defineFormat in docs/reference/api.md.');
  };
  if (typeof encode !== 'function' || typeof decode !== 'function')
    refuse('needs the functions "encode" and "decode"');
  const isFraming =
    typeof framing === 'object'
      ? typeof framing?.frame === 'function' && typeof framing.split === 'function'
      : FRAMING_WORDS.includes(framing ?? 'lines');
  if (!isFraming) refuse(`needs a "framing" of ${FRAMING_WORDS.join(', ')} or { frame, split }`);
  const { isText } = delimiterOf({ binary: binary && !framing, framing });
  if (binary && isText) refuse('is binary, so a line end cannot delimit its messages');
  if (header && !isText) refuse('has a header, so its "framing" must be lines or rows');
}
