import { type DataFile, textAt } from '../../contract/files/data-file.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { readWiring, traitsOf } from '../../contract/ports/wiring.ts';
import { member } from '../../core/json/value.ts';
import { deadEndRedirect, emptyNetworkNamespace } from '../../rig/platform/offline.ts';
import { confineStages } from '../../rig/process/launch.ts';
import { unredirectedIn } from '../../rig/services/callers.ts';

const REMEDY =
  'init sends a stage thousands of recorded and invented messages. If its calls can do no harm, as when they go to a test server, add --allow-calls.';

/**
 * Cuts every stage that this process starts off from the network. Returns a check that throws if one has tried to
 * call out.
 */
export async function forbidCalls(command: string): Promise<() => void> {
  const namespace = await emptyNetworkNamespace();
  const culprit = !namespace && unredirectedIn(command, [process.cwd()]);
  if (culprit)
    throw new SetupError(`on this machine, stagecheck cannot keep "${culprit}" from calling out`, REMEDY);
  const offline = namespace ?? (await deadEndRedirect());
  confineStages(offline.confine);
  return () => {
    if (offline.hasTriedToCall())
      throw new SetupError('the command tried to call out over the network, and was kept from it', REMEDY);
  };
}

/** The command of a stage file. Throws for a stage that needs the network, or that is not started by a shell. */
export function confinableCommand(source: DataFile): string {
  const run = textAt(source, ['run']);
  const needsMore = ['image', 'dockerfile', 'resources', 'database'].some(
    (key) => member(source.value, key) !== undefined,
  );
  if (run !== undefined && !needsMore && !Object.values(readWiring(source)).some(traitsOf)) return run;
  const problem = 'only a "run" command on standard streams can be cut off from the network';
  throw new SetupError(problem, REMEDY, { file: source.file });
}
