import type { Contract } from '../../contract/contract.ts';
import { memoByKey } from '../../core/json/memo.ts';
import type { Json } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { contextOf } from './context.ts';
import { filler, plainMessages } from './corpus.ts';
import { pack } from './edits/edit-groups.ts';
import { editsTo, listedValues } from './edits/field-values.ts';
import { builderFor } from './message-builder.ts';
import { outlineOf } from './outline.ts';

/** With the values of enums and booleans, these are what code most often branches on. */
const BLANKS: Json[] = [null, 0, '', []];
const COUNT = { edited: 60, random: 100 };

/**
 * A few messages that show which fields make a difference to a stage. Unlike the corpus, they seek no fault, and so are
 * quick to make for a schema of thousands of fields.
 */
export const surveyOf = memoByKey((contract: Contract, seed: number): JsonMessage[] => {
  const context = contextOf(contract);
  const outline = outlineOf(context);
  const builder = builderFor(context, outline, seed);
  const edits = outline.fields.flatMap((field) =>
    editsTo(context, field, 'a telling value', [...listedValues(field), ...BLANKS]).map((edit, rank) => ({
      ...edit,
      rank,
    })),
  );
  return [
    ...plainMessages(context, outline, builder),
    ...pack(edits, COUNT.edited, () => false).flatMap((group) => builder.printEdits(group.edits)),
    ...filler(context, outline, builder, COUNT.random),
  ];
});
