import { parsePointer } from '../../../core/json/pointer.ts';
import { type FieldStrength, fieldName, unguardedIn } from '../../../core/strength.ts';
import { type Block, section } from '../../../report/html/content.ts';
import { combinedStrength } from '../guarded-fields.ts';
import type { ContractSpec, Model } from '../model.ts';
import { fieldList } from './field-list.ts';

/** Only on the site: which fields a run reaches may vary with the seed. */
export function strengthSection(model: Model, spec: ContractSpec): Block[] {
  const table = strengthTable(spec.lineUps.map((each) => [each.label, combinedStrength(model, spec, each)]));
  return [{ siteOnly: section('Unguarded fields', table) }];
}

export function strengthTable(stages: [label: string, fields: FieldStrength[]][]): Block[] {
  const rows = stages.flatMap(([label, fields]) =>
    unguardedIn(fields).map((field) => ({
      path: parsePointer(field.pointer),
      cells: [{ code: fieldName(field) }, label, field.missed.join(', '), { code: field.guard ?? '' }],
    })),
  );
  if (rows.length === 0) return [];
  return [
    { paragraph: 'These could come out wrong, and neither the contract nor a scenario would notice.' },
    ...fieldList('Unguarded fields', ['Field', 'Stage', 'Unnoticed if', 'Would be guarded by'], rows),
  ];
}
