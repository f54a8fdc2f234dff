import { SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import type { Stage } from '../../contract/stage.ts';

/** What `${…}` may stand for in a stage file. */
export type Variables = ReadonlyMap<string, () => string>;

export function filledIn(template: string, known: Variables, stage: Stage): string {
  return template.replace(/\$\{([^}]*)\}/g, (_, variable: string) => {
    const value = known.get(variable)?.() ?? process.env[variable];
    if (value !== undefined) return value;
    const remedy =
      known.size > 0
        ? `${suggest(variable, [...known.keys()])} An environment variable that is set serves too.`
        : 'Set that environment variable.';
    throw new SetupError(`\${${variable}} stands for nothing`, remedy, { file: stage.file ?? stage.folder });
  });
}
