import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Contract } from '../../contract/contract.ts';
import { loadContract } from '../../contract/load-contract.ts';
import { ALL_JSON, isAllJson } from '../../contract/ports/codecs.ts';
import { loadSchemaValue } from '../../contract/schema/load.ts';
import { loadStage, type Stage, stageForCommand } from '../../contract/stage.ts';
import { subjectOf } from '../../contract/subject.ts';
import { memo } from '../../core/json/memo.ts';
import type { JsonObject } from '../../core/json/value.ts';
import { Runner } from '../../engine/running/runner.ts';
import { Session } from '../../engine/session.ts';
import { scratchFolder } from '../../rig/platform/exit-hooks.ts';
import { type ContractDraft, contractFiles, DIALECT } from './draft.ts';

/** Each draft's latest session, and the parts of the draft that decided how its runs were recorded. */
const latest = new WeakMap<ContractDraft, { session: Session; recording: string }>();
let count = 0;

/** A schema is compiled and studied once, however often the rest of the draft changes. */
const schemaOf = memo((schema: JsonObject) =>
  loadSchemaValue({ ...DIALECT, ...schema }, { file: join(scratchFolder(), 'schema.json') }),
);

/** A session on the draft as it is now. What an earlier session of the draft has run is not run again. */
export function sessionFor(draft: ContractDraft, seed = 1): Session {
  const stage = stageOf(draft);
  const subject = subjectOf(stage);
  const { errors, volatile } = draft.clauses;
  const recording = JSON.stringify([
    errors?.original,
    errors?.reason,
    draft.preamble.length > 0 && volatile,
    // Outside JSON, the schema says which type each value of an output has.
    !isAllJson(stage) && [draft.output],
  ]);
  const earlier = latest.get(draft);
  const session =
    earlier?.recording === recording
      ? earlier.session.continuedAs(subject, seed)
      : new Session(new Runner(subject, seed, draft.timeoutMs));
  // A draft needs to know only whether a law breaks, so no time goes on shrinking.
  session.shrinkingMs = Infinity;
  latest.set(draft, { session, recording });
  return session;
}

function stageOf(draft: ContractDraft): Stage {
  const contract = contractOf(draft);
  const { implementation } = draft;
  if ('file' in implementation) return loadStage(implementation.file, () => contract);
  return {
    ...stageForCommand(contract, { shell: implementation.command }, process.cwd()),
    formats: implementation.formats ?? ALL_JSON,
  };
}

/** Loads the clauses from a file, so that the experiments test just what will be written. */
function contractOf(draft: ContractDraft): Contract {
  const folder = join(scratchFolder(), `draft-${count++}`);
  for (const [path, content] of Object.entries(contractFiles({ ...draft, input: {}, output: undefined }))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  const loaded = loadContract(join(folder, `contracts/${draft.name}.contract.yaml`));
  return {
    ...loaded,
    input: schemaOf(draft.input),
    output: schemaOf(draft.output ?? draft.input),
    examples: (codec) => (codec ? loaded.examples(codec) : draft.examples),
  };
}
