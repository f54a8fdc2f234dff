import { fieldName, unguardedIn } from '../../../core/strength.ts';
import { combinedStrength } from '../guarded-fields.ts';
import type { ContractSpec, Model } from '../model.ts';
import type { Block, Text } from './page.ts';

/** Only on the site: which fields a run reaches may vary with the seed. */
export function strengthSection(model: Model, spec: ContractSpec): Block[] {
  const rows = spec.lineUps.flatMap((lineUp) =>
    unguardedIn(combinedStrength(model, spec, lineUp)).map((field): Text[] => [
      { code: fieldName(field) },
      lineUp.label,
      field.missed.join(', '),
      { code: field.guard ?? '' },
    ]),
  );
  if (rows.length === 0) return [];
  const head = ['Field', 'Stage', 'Unnoticed if', 'Would be guarded by'];
  return [
    {
      siteOnly: [
        { heading: 'Unguarded fields' },
        { paragraph: 'These could come out wrong, and neither the contract nor a scenario would notice.' },
        { table: 'Unguarded fields', layout: 'list', head, rows },
      ],
    },
  ];
}
