import { formatPointer } from '../../../core/json/pointer.ts';
import { type Block, joined, type Text } from '../../../report/html/content.ts';
import type { Consumer } from '../consumers.ts';
import type { Model } from '../model.ts';
import { fieldList } from './field-list.ts';
import { constraintsText } from './field-pages.ts';
import type { Links } from './links.ts';

/** What each consumer of a contract, a pipeline or a feature's stages needs. */
export function consumerSections(model: Model, owner: Consumer['owner'], links: Links): Block[] {
  return model.consumers
    .filter((consumer) => consumer.owner === owner)
    .flatMap((consumer): Block[] => {
      const { name, sort, statedIn, fields } = consumer;
      const rows = (fields ?? []).map((field) => ({
        path: field.path,
        cells: [links.toField(formatPointer(field.path)), field.type, constraintsText(field)],
      }));
      const files: Text = joined(statedIn.map((code) => ({ code })));
      return [
        { heading: `The ${name} ${sort}`, anchor: links.toConsumer(consumer).anchor, sort: 'Consumer' },
        { paragraph: ['What it needs is stated in ', files, fields ? '.' : ', and cannot be read.'] },
        ...fieldList(`What ${name} needs`, ['Field', 'Type', 'Constraints'], rows),
      ];
    });
}
