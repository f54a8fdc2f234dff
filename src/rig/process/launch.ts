import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { codecsOf, isAllJson } from '../../contract/ports/codecs.ts';
import { isContained, type Stage } from '../../contract/stage.ts';
import { isByLine } from '../../io/formats/codec.ts';
import { keepSecretsAmong } from '../../io/transports/secrets.ts';
import type { ContainerView, Routes } from '../containers/addresses.ts';
import { filledIn, type Variables } from '../resources/variables.ts';
import type { Gateway } from '../services/gateway.ts';
import { hardCodedServices, refuseRealCalls } from '../services/guard.ts';
import { gatewayVariables } from '../services/redirect.ts';

export type Launch = ProcessLaunch | ContainerLaunch;

export interface ProcessLaunch {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface ContainerLaunch {
  /** The stage's name. */
  name: string;
  image: string;
  /** In place of the image's own command. */
  shell?: string;
  env: NodeJS.ProcessEnv;
  /** Mounted in the container at the same paths as on the host. */
  folders: readonly string[];
  /** Only for a stage that connects to our servers, or listens. */
  routes?: Routes;
  usesSqlite?: boolean;
}

/** The names and addresses of one run. */
export interface RunAddresses {
  variables: Variables;
  /** The environment variables that go with `${input.endpoint}` and the like. */
  credentials: Record<string, string>;
  /** The base URL of each impersonated service. */
  urls: ReadonlyMap<string, string>;
  /** For a stage whose services have a `url`. */
  gateway?: Gateway;
  /** The run's folders. Filling in a variable may add one. */
  folders: readonly string[];
  /** What the build gave, for a stage in a container. */
  image?: string;
  /** The same addresses, as such a stage must be told them. */
  view?: ContainerView;
}

let confine = (launch: ProcessLaunch): ProcessLaunch => launch;

/** From now on, each stage that is a shell command is launched in this way. */
export function confineStages(how: typeof confine): void {
  confine = how;
}

export function launchOf(stage: Stage, addresses: RunAddresses): Launch {
  const { command, folder: cwd, build, setup, teardown } = stage;
  keepSecretsAmong({ ...command, build, setup, teardown });
  refuseRealCalls(stage);
  if (isContained(command)) return containerLaunch(stage, command.run, addresses);
  const env = environmentOf(stage, addresses);
  // Without the trap, the shell would die at once on SIGTERM, and a stage that is still finishing would seem gone.
  if ('shell' in command)
    return confine({ program: '/bin/sh', args: ['-c', `trap exit TERM; ${command.shell}`], cwd, env });
  if (!('module' in command)) return { program: '', args: [], cwd, env };
  if (!isAllJson(stage)) env.STAGECHECK_FORMAT = stage.formats.input.name;
  const { input, output } = codecsOf(stage);
  if (!isByLine(input) || !isByLine(output)) env.STAGECHECK_NOT_LINES = '1';
  // Children run the compiled files, even when this process runs from source.
  const host = join(PACKAGE_ROOT, 'dist/src/rig/child/module-host.js');
  const tsx = pathToFileURL(createRequire(join(PACKAGE_ROOT, 'package.json')).resolve('tsx')).href;
  // tsx would be most of each start, and Node needs no help with such a file.
  const args = [...(command.module.endsWith('.mjs') ? [] : ['--import', tsx]), host, command.module];
  return { program: process.execPath, args, cwd, env: { ...env, STAGECHECK_ERRORS: errorShape(stage) } };
}

function containerLaunch(stage: Stage, shell: string | undefined, addresses: RunAddresses): ContainerLaunch {
  const { folders, image = '', view } = addresses;
  const env = ownVariables(stage, { ...addresses, variables: view?.variables ?? addresses.variables });
  const usesSqlite = stage.database?.engine === 'sqlite';
  return { name: stage.name, image, shell, env, folders, usesSqlite, ...view?.route(env, shell) };
}

function ownVariables(stage: Stage, { urls, variables, credentials }: RunAddresses): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = Object.values(stage.env).some((text) => text.includes('.endpoint}'))
    ? { ...credentials }
    : {};
  for (const service of stage.contract.services) if (service.env) env[service.env] = urls.get(service.name);
  for (const [name, template] of Object.entries(stage.env)) env[name] = filledIn(template, variables, stage);
  keepSecretsAmong(env);
  return env;
}

/** The environment on the host: for the stage, or for only the `setup` and `teardown` of one in a container. */
export function environmentOf(stage: Stage, addresses: RunAddresses): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...process.env };
  // A proxy could not reach our loopback servers.
  env.no_proxy = env.NO_PROXY = [process.env.no_proxy ?? process.env.NO_PROXY ?? [], '127.0.0.1']
    .flat()
    .join();
  Object.assign(env, ownVariables(stage, addresses));
  const { gateway } = addresses;
  if (!gateway) return env;
  return { ...env, ...gatewayVariables(gateway, hardCodedServices(stage).length > 0, env, stage.folder) };
}

function errorShape({ contract }: Stage): string {
  return JSON.stringify({ original: contract.errors?.original, reason: contract.errors?.reason });
}
