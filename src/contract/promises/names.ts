/** For a contract that says how it aggregates. */
export const WINDOW_LAWS = ['windows', 'watermarks', 'late-data', 'batch-equals-stream'] as const;

export const HAZARD_NAMES = [
  'unknown-fields',
  'int64',
  'float17',
  'empty-object',
  'empty-array',
  'null',
  'false',
  'zero',
  'empty-string',
  'index-keys',
  'proto-key',
  'mixed-case-keys',
  'reserved-keys',
  'dotted-keys',
  'unsorted-array',
  'padded-text',
  'digit-string',
  'keyword-string',
  'date-time',
  'before-1970',
  'after-2038',
  'decomposed-accents',
  'emoji',
  'line-separator',
  'nul',
  'html-characters',
  'escapes',
  'long-line',
  'deep-nesting',
  'invalid-utf8',
] as const;

/** The two kinds of ambiguous line that are sent, and the check that an integer is not written as a float. */
export const SPELLING_NAMES = ['lone-surrogate', 'repeated-key', 'integer-spelling'] as const;

/** The messages that hold an enum value of a newer Avro or Protobuf writer. */
export const UNKNOWN_ENUM = 'unknown-enum';

export const FRAMING_NAMES = ['crlf', 'blank-lines', 'no-final-newline', 'pieces'] as const;

/** A built-in law, or one of a plugin. */
export type LawName = string;
export type HazardName = (typeof HAZARD_NAMES)[number];
export type FramingName = (typeof FRAMING_NAMES)[number];
