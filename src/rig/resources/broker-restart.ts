import { SetupError } from '../../contract/files/setup-error.ts';
import { traitsOf } from '../../contract/ports/wiring.ts';
import type { Stage } from '../../contract/stage.ts';
import { variableFor } from '../../io/transports/address.ts';
import type { Port } from '../wires/ports.ts';
import { restartableAt } from './private-broker.ts';

/** Kills the broker of a stage's input and starts it again, with our own channels on it put aside meanwhile. */
export async function restartBroker(stage: Stage, input: Port | undefined, ports: Port[]): Promise<void> {
  const server = input?.suspend && restartableAt(input.endpoint);
  if (!server) throw refusal(stage);
  const affected = ports.filter(({ endpoint }) => restartableAt(endpoint) === server);
  const resumes = await Promise.all(affected.map((port) => port.suspend?.()));
  try {
    await server.setOff('restarted');
  } finally {
    await Promise.all(resumes.map((resume) => resume?.()));
  }
}

function refusal({ name, wiring }: Stage): SetupError {
  const broker = traitsOf(wiring.input)?.broker;
  if (!broker) return new SetupError(`the input of "${name}" has no broker to restart`, 'Remove the step.');
  const variable = variableFor(broker, 'URL');
  if (wiring.input.address !== undefined || process.env[variable])
    return new SetupError(
      `the ${broker.name} server is your own, and stagecheck restarts only one that it started`,
      `Leave out ${wiring.input.address === undefined ? variable : '"address"'} for this scenario.`,
    );
  return new SetupError(
    `this ${broker.name} server cannot be restarted`,
    broker.recipe?.isRestartable
      ? `That takes ${broker.recipe.programs.join(' or ')} on the PATH.`
      : 'Remove the step.',
  );
}
