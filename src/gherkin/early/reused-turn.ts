import { isAllJson } from '../../contract/ports/codecs.ts';
import { takesWholeMessages } from '../../contract/ports/wiring.ts';
import type { Subject } from '../../contract/subject.ts';
import type { History } from '../../core/script/history.ts';
import {
  type Action,
  isSceneAction,
  isServiceAction,
  type SceneAction,
  type Setting,
} from '../../core/script/script.ts';
import type { ReusedProcess } from '../../engine/running/reused-process.ts';
import type { RunDatabases } from '../../rig/databases/run-databases.ts';
import type { ScenarioRig } from '../scenario.ts';
import type { ScenarioText } from '../scenario-text.ts';
import { NeedsOwnRun } from './early-scenario.ts';

const IN_ANY_PROCESS: Action['do'][] = [
  'label',
  'fill',
  'watch-tables',
  'await-table',
  'send',
  'await',
  'quiet',
  'close',
];
/** Whole lines, with no byte-order mark: a stage may treat the first and the last bytes of its input specially. */
const WHOLE_LINES = /^(?!\xef\xbb\xbf).*\n$/s;

/** Whether the scenario is about how a process starts or ends: its log, its exit status or the end of its input. */
export function isAboutTheProcess(text: ScenarioText): boolean {
  return (
    text.says('needsNoInput') || text.says('closesInput') || text.says('cutsBroker') || text.lacks('When')
  );
}

export function promisesCache(stages: Subject['stages']): boolean {
  return stages.some(({ contract }) => contract.promises.includes('caches'));
}

export function needsOwnProcess(action: Action, { stages }: Subject): boolean {
  if (isServiceAction(action)) return promisesCache(stages);
  if (action.do !== 'write') return !IN_ANY_PROCESS.includes(action.do);
  const isWhole = WHOLE_LINES.test(action.bytes.toString('latin1'));
  return !stages.every((stage) => takesWholeMessages(stage.wiring) || (isWhole && isAllJson(stage)));
}

/** One scenario's turn on a reused process. It begins with the first message, and `close` is a fence. */
export class ReusedTurn implements ScenarioRig {
  readonly wasHasty = false;
  private readonly scene: SceneAction[] = [];
  private process?: ReusedProcess;
  private finished?: History;

  constructor(
    private readonly subject: Subject,
    private readonly newTurn: (scene: Setting) => Promise<ReusedProcess>,
  ) {}

  get history(): History {
    return this.finished ?? this.process?.rig.history ?? { events: [], log: [], caveats: [] };
  }

  get hasBegun(): boolean {
    return this.process !== undefined;
  }

  get elapsedMs(): number {
    return this.process?.rig.elapsedMs ?? 0;
  }

  get databases(): RunDatabases {
    return (this.process as ReusedProcess).rig.databases;
  }

  async perform(action: Action): Promise<void> {
    if (needsOwnProcess(action, this.subject)) throw new NeedsOwnRun();
    if (!this.process && isSceneAction(action)) return void this.scene.push(action);
    const process = (this.process ??= await this.newTurn(this.scene));
    if (action.do === 'close') this.finished = await process.endTurn();
    else await process.rig.perform(action);
    if (!process.canServe) throw new Error('the process did not outlive the turn');
  }

  /** A scenario that stops halfway still has its fence, or its answers would come in the next turn. */
  async stop(): Promise<void> {
    if (this.process?.canServe) this.finished ??= await this.process.endTurn();
  }
}
