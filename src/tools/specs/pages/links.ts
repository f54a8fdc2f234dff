import type { Contract } from '../../../contract/contract.ts';
import { fileName } from '../../../contract/files/run-files.ts';
import type { Pipeline } from '../../../contract/subject.ts';
import type { FeatureSpec, Model, ScenarioSpec } from '../model.ts';
import type { Span, SUBFOLDERS } from './page.ts';

/** Where each page is. A path holds only letters, digits and dashes, whatever characters the name has. */
export interface Links {
  pathOf(thing: Contract | Pipeline | FeatureSpec | string): string;
  anchorOf(scenario: ScenarioSpec): string;
  to(thing: Contract | Pipeline | FeatureSpec): Span;
  toField(pointer: string): Span;
  toScenario(scenario: ScenarioSpec): Span;
}

export function linksFor({ contracts, pipelines, features }: Model): Links {
  const paths = new Map<unknown, string>();
  const taken = new Set<string>();
  const claim = (
    thing: unknown,
    prefix: `${(typeof SUBFOLDERS)[number]}/` | `${string}#`,
    name: string,
  ): void => {
    // File systems limit a name in bytes, not in letters.
    const stem = prefix + fileName(Buffer.from(name).subarray(0, 160).toString());
    let path = stem;
    for (let count = 2; taken.has(path); count++) path = `${stem}-${count}`;
    taken.add(path);
    paths.set(thing, path);
  };
  for (const { contract } of contracts) claim(contract, 'contracts/', contract.name);
  for (const { pipeline } of pipelines) claim(pipeline, 'pipelines/', pipeline.name);
  for (const feature of features) {
    claim(feature, 'features/', feature.file.replace(/^features\/|\.feature(\.md)?$/g, ''));
    for (const scenario of feature.scenarios) claim(scenario, `${paths.get(feature)}#`, scenario.name);
  }
  const pointers = new Set(contracts.flatMap(({ fields }) => fields.map(({ pointer }) => pointer)));
  for (const pointer of [...pointers].sort()) claim(pointer, 'fields/', pointer.replaceAll('*', 'each'));

  const pathOf = (thing: unknown): string => paths.get(thing) ?? '';
  return {
    pathOf,
    anchorOf: (scenario) => pathOf(scenario).split('#')[1] as string,
    to: (thing) => ({ link: thing.name, to: pathOf(thing) }),
    toField: (pointer) => ({ link: { code: pointer || '""' }, to: pathOf(pointer) }),
    toScenario: (scenario) => {
      const [to = '', anchor] = pathOf(scenario).split('#');
      return { link: scenario.name || 'Scenario', to, anchor };
    },
  };
}
