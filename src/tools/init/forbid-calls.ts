import { SetupError } from '../../contract/files/setup-error.ts';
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
