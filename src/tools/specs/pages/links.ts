import type { Contract } from '../../../contract/contract.ts';
import { fileName } from '../../../contract/files/run-files.ts';
import type { Pipeline } from '../../../contract/subject.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import type { Span, Target } from '../../../report/html/content.ts';
import type { Consumer } from '../consumers.ts';
import type { FeatureSpec, LineUp, Model, ScenarioSpec } from '../model.ts';
import type { SUBFOLDERS } from './page.ts';

type Link = Target & { link: string };

/** Where each page is. A path holds only letters, digits and dashes, whatever characters the name has. */
export interface Links {
  pathOf(thing: Contract | Pipeline | FeatureSpec | LineUp | string): string;
  to(thing: Contract | Pipeline | FeatureSpec): Span;
  toField(pointer: string): Span;
  toScenario(scenario: ScenarioSpec): Link;
  toConsumer(consumer: Consumer): Link;
  /** Where the page of a contract's or a pipeline's line-up explains a law or a scenario. */
  toVerdict(lineUp: LineUp, judged: string | ScenarioSpec): Target;
}

export function linksFor({ contracts, pipelines, features, consumers }: Model): Links {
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
  for (const { lineUps } of contracts) for (const lineUp of lineUps) claim(lineUp, 'results/', lineUp.label);
  for (const { pipeline, lineUps } of pipelines)
    for (const lineUp of lineUps) claim(lineUp, 'results/', `${pipeline.name} ${lineUp.label}`);
  for (const consumer of consumers)
    claim(consumer, `${paths.get(consumer.owner)}#`, `${consumer.sort} ${consumer.name}`);
  const pointers = new Set(
    [...contracts, ...consumers].flatMap(({ fields = [] }) => fields.map(({ path }) => formatPointer(path))),
  );
  for (const pointer of [...pointers].sort()) claim(pointer, 'fields/', pointer.replaceAll('*', 'each'));

  const pathOf = (thing: unknown): string => paths.get(thing) ?? '';
  const toPart = (thing: ScenarioSpec | Consumer): Link => {
    const [to = '', anchor] = pathOf(thing).split('#');
    return { link: thing.name || 'Scenario', to, anchor };
  };
  return {
    pathOf,
    to: (thing) => ({ link: thing.name, to: pathOf(thing) }),
    toField: (pointer) => ({ link: { code: pointer || '""' }, to: pathOf(pointer) }),
    toScenario: toPart,
    toConsumer: toPart,
    toVerdict: (lineUp, judged) => ({
      to: pathOf(lineUp),
      anchor: typeof judged === 'string' ? judged : pathOf(judged).replace(/[/#]/g, '.'),
    }),
  };
}
