import type { Envelope, GherkinDocument } from '@cucumber/messages';
import { gherkinNodes } from '../../report/gherkin/gherkin-nodes.ts';
import { findDeadParts } from './dead-parts.ts';
import type { Candidate, ScenarioFilter } from './scenario-filter.ts';

export interface FeaturePlan {
  /** The `file:line` of each selected scenario. */
  selection: string[];
  /** What was written or asked for, but would not run. Cucumber silently ignores all of these. */
  errors: string[];
}

/** `envelopes` are the sources, documents and pickles of a run. `isStep` says whether a text has a step definition. */
export function planRun(
  envelopes: Envelope[],
  filter: ScenarioFilter,
  isStep: (text: string) => boolean,
): FeaturePlan {
  const sources = new Map(envelopes.flatMap(({ source }) => (source ? [[source.uri, source.data]] : [])));
  const documents = new Map(
    envelopes.flatMap(({ gherkinDocument: document }) => (document ? [[document.uri ?? '', document]] : [])),
  );
  const scenarios = envelopes
    .flatMap(({ pickle }) => pickle ?? [])
    .map(({ uri, name, tags, astNodeIds }): Candidate => {
      const nodes = gherkinNodes(documents.get(uri) as GherkinDocument);
      const lines = astNodeIds.map((id) => nodes.get(id)?.line ?? 1);
      return { file: uri, name, tags: tags.map((tag) => tag.name), lines };
    });
  const selected = scenarios.filter((scenario) => filter.selects(scenario));

  const deadParts = [...documents].flatMap(([uri, document]) =>
    findDeadParts(document, sources.get(uri) ?? '', isStep),
  );
  const errors = deadParts
    .filter(({ owner, lastLine }) => {
      const isWithin = ({ file, lines: [line = 0] }: Candidate): boolean =>
        file === owner.file && line >= (owner.lines[0] ?? 0) && line <= lastLine;
      return filter.selects(owner) || selected.some(isWithin);
    })
    .map(({ error }) => error);
  return {
    selection: selected.map(({ file, lines }) => `${file}:${lines.at(-1)}`).sort(),
    errors: (errors.length > 0 ? errors : filter.misses(scenarios)).map(({ message }) => message),
  };
}
