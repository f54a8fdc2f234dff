import { stringify } from 'yaml';
import { isAllJson } from '../../contract/ports/codecs.ts';
import { contractFiles } from './draft.ts';
import { featureText } from './feature.ts';
import type { Inference } from './infer.ts';
import { sessionFor } from './session-for.ts';

/** All the files of the drafted project, by their paths. `stageName` is how a feature names the stage. */
export function projectFiles(
  { draft, scenarios }: Inference,
  stageName: string,
): Record<string, string | Buffer> {
  const { name, implementation, timeoutMs } = draft;
  const { contract, firstStage } = sessionFor(draft);
  const files = {
    ...contractFiles(draft),
    [`features/${name}.feature`]: featureText(contract, stageName, scenarios),
  };
  if ('file' in implementation) return files;
  const [input, output] = [firstStage.formats.input, firstStage.formats.output].map((format) =>
    [format.name, format.argument].filter(Boolean).join(':'),
  );
  const stage = {
    contract: name,
    // A stage runs from its own folder, and the command was written for this one.
    run: `cd ../.. && ${implementation.command}`,
    format: isAllJson(firstStage) ? undefined : { input, output },
    timeout: timeoutMs && `${timeoutMs}ms`,
  };
  return { ...files, [`stages/${name}/stage.yaml`]: stringify(stage, { lineWidth: 0 }) };
}
