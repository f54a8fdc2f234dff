import { toNative } from '../core/json/native.ts';
import { valueAt } from '../core/json/pointer.ts';
import { members } from '../core/json/value.ts';
import { registered } from '../core/plugin-registry.ts';
import type { Workspace } from '../plugins/workspace.ts';
import type { Contract } from './contract.ts';
import type { DataFile } from './files/data-file.ts';
import { SetupError } from './files/setup-error.ts';
import { suggest } from './files/suggest.ts';
import { ROLES } from './ports/wiring.ts';

/**
 * Something that a stage needs besides its messages. Each function may be `async`, and is given what `start` returned.
 * One that throws or times out is exit 2. In a pipeline each stage has its own, named `STAGE.NAME` if several do.
 */
export interface Resource<State = unknown, Options = Record<string, unknown>> {
  name: string;
  /** The settings that a stage file may give it, each with what it does. */
  options?: Record<string, string>;
  /** The time limit for each function below. Default: a minute. */
  timeoutMs?: number;
  /** Called once for each stage file, and again only for runs that overlap. */
  start(workspace: Workspace & { stageFolder: string }, options: Options): State | Promise<State>;
  /** What `${NAME.KEY}` stands for in the stage's `env`. */
  env?(state: State): Record<string, string | number> | Promise<Record<string, string | number>>;
  /** Before every run. It must undo whatever a stage or a fault has done. */
  reset(state: State): unknown;
  /** What it holds, as data. It is taken after every run, and laws find it in `run.snapshots`. */
  snapshot?(state: State): unknown;
  /** Ways to break it, for the step `the "NAME" resource is "FAULT"` and the action `fault`. */
  faults?: Record<string, (state: State) => unknown>;
  /** For what the workspace does not clear away. Called at the end of the command, also on a signal. */
  stop?(state: State): unknown;
}

/** A resource as one stage file lists it. */
export interface ResourceUse {
  definition: Resource;
  options: Record<string, unknown>;
}

export function readResources(source: DataFile, { services }: Contract): Record<string, ResourceUse> {
  const taken = ['run', 'outputs', ...ROLES, ...services.map(({ name }) => name)];
  const uses = members(valueAt(source.value, ['resources']) ?? {}).map(([name, written]) => {
    function refuse(problem: string, remedy: string): never {
      throw new SetupError(problem, remedy, source.locate(['resources', name]));
    }
    const all = registered<Resource>('resource');
    const [definition, second] = all.filter((each) => each.name === name);
    if (!definition) {
      const names = all.map((each) => each.name);
      refuse(
        `there is no resource "${name}"`,
        names.length > 0 ? suggest(name, names) : 'Call defineResource in a file under plugins/.',
      );
    }
    if (second || taken.includes(name))
      refuse(`the name of the resource "${name}" is taken`, 'Give defineResource another name.');
    if (typeof definition.start !== 'function' || typeof definition.reset !== 'function')
      refuse(
        `the resource "${name}" is incomplete`,
        'Give defineResource the functions "start" and "reset".',
      );
    const options = toNative(written ?? {}) as ResourceUse['options'];
    const known = Object.keys(definition.options ?? {});
    const unknown = Object.keys(options).find((option) => !known.includes(option));
    if (unknown !== undefined)
      refuse(
        `the resource "${name}" has no option "${unknown}"`,
        known.length > 0 ? suggest(unknown, known) : 'Remove it.',
      );
    return [name, { definition, options }];
  });
  return Object.fromEntries(uses);
}
