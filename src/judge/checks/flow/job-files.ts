import { counted, type Fact, type Finding } from '../../../core/finding.ts';
import type { Folder, JobRun } from '../../../core/script/job.ts';

const CAUSES = {
  changed:
    'It edits the file in place, as "sed -i" or "sort -o" do, or opens it for writing. Work on a copy.',
  removed: 'It tidies up when it is done, so nothing can be run again. Leave that to whoever owns the file.',
  renamed: 'It marks a file as done by moving it. Keep that mark somewhere else.',
};
const SHOWN_BYTES = 300;

export function fileFact(label: string, bytes: Buffer | undefined): Fact {
  if (!bytes?.length) return [label, bytes ? '(an empty file)' : '(no file)'];
  const text = JSON.stringify(bytes.toString('utf8', 0, SHOWN_BYTES));
  return [label, `${counted(bytes.length, 'byte')}: ${text}${bytes.length > SHOWN_BYTES ? '…' : ''}`];
}

/** Each job must leave its own input as it found it, and the files of the jobs before it. `who` names a job. */
export function checkInputs({ turns, outputs }: JobRun, who: (stage: number) => string): Finding[] {
  return turns.flatMap(({ stage, input, found, left }, at) => {
    const earlier = turns
      .slice(0, at)
      .flatMap((turn) => [
        [turn.input, `the input of ${who(turn.stage)}`],
        ...outputs.flatMap((file) =>
          file.stage === turn.stage ? [[file.name, `an output of ${who(turn.stage)}`]] : [],
        ),
      ]);
    return ([[input, 'its input file'], ...earlier] as [string, string][]).flatMap(
      ([name, what]): Finding[] => {
        const [before, after] = [found.get(name), left.get(name)];
        if (!before || after?.equals(before)) return [];
        const [newName] = after
          ? []
          : namesOfCopies(before, found, left).filter((each) => !outputs.some((file) => file.name === each));
        const kind = after ? 'changed' : newName ? 'renamed' : 'removed';
        const facts: Fact[] = newName
          ? [
              ['from', name],
              ['to', newName],
            ]
          : [fileFact('before', before), fileFact('after', after)];
        const summary = `${who(stage).replace(/^t/, 'T')} ${kind} ${what}.`;
        return [{ law: 'inputs-untouched', kind, summary, facts, cause: CAUSES[kind], suspects: [] }];
      },
    );
  });
}

function namesOfCopies(bytes: Buffer, found: Folder, left: Folder): string[] {
  return [...left].flatMap(([name, each]) => (!found.has(name) && each.equals(bytes) ? [name] : []));
}

/** The files that a failed run left and its restart did not remove, and that a clean run does not leave. */
export function litterOf(clean: Folder, failed: Folder, restarted: Folder): string[] {
  // Where each run leaves a file with a name of its own, such as a log, the failed run may do so too.
  const pattern = (name: string): string => name.replace(/[\da-f]{6,}|\d+/gi, '#');
  const varying = [...clean.keys()].filter((name) => !restarted.has(name));
  const fresh = [...restarted.keys()].filter((name) => !clean.has(name) && !failed.has(name));
  const isUsual = (name: string): boolean =>
    varying.some(
      (each) => pattern(each) === pattern(name) || (each.length === name.length && fresh.length > 0),
    );
  return [...failed.keys()].filter((name) => restarted.has(name) && !clean.has(name) && !isUsual(name));
}
