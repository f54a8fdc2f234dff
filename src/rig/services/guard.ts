import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Service } from '../../contract/services/service.ts';
import { isContained, type Stage } from '../../contract/stage.ts';
import { memo } from '../../core/json/memo.ts';
import { simpleCommands } from '../process/shell-commands.ts';
import { isLocalhost } from './address.ts';
import { isFile, unredirectedIn } from './callers.ts';

type Addressed = Service & { url: string };

/** The services that the stage can reach only at their real `url`. */
export const hardCodedServices = memo((stage: Stage): Addressed[] =>
  stage.contract.services
    .filter((service): service is Addressed => service.url !== undefined)
    .filter(({ name }) => !['url', 'host', 'port'].some((part) => usesVariable(stage, `${name}.${part}`)))
    .filter(({ url, env }) => env === undefined || ignoresVariable(stage, env, url)),
);

/** Throws if the stage would call the real address of a service that its contract names. */
export const refuseRealCalls = memo((stage: Stage): void => {
  const { command } = stage;
  for (const { name, url, env } of hardCodedServices(stage)) {
    const refusal = (reason: string, otherRemedy = ''): SetupError =>
      new SetupError(
        `"${stage.name}" would call the real ${url}, since ${reason}`,
        (env
          ? `Its files hold that address and never name ${env}. Have it read the address from there.`
          : `Have it read the address from a variable: give the service an "env", or give the stage \${${name}.url} in its own.`) +
          otherRemedy,
        { file: stage.file ?? stage.folder },
      );
    if (isContained(command)) throw refusal('calls from a container cannot be redirected');
    const culprit = 'shell' in command && unredirectedIn(command.shell, [stage.folder]);
    // Go, Ruby and Java use no proxy for a loopback address.
    const canProxy = !isLocalhost(new URL(url).hostname) && !/^127\./.test(new URL(url).hostname);
    if (!culprit || (canProxy && usesVariable(stage, `${name}.proxy`))) continue;
    throw refusal(
      `stagecheck cannot be sure to redirect the calls of "${culprit}"`,
      canProxy
        ? ` If its client obeys proxy variables, say so in its "env": https_proxy: "\${${name}.proxy}".`
        : '',
    );
  }
});

function usesVariable(stage: Stage, variable: string): boolean {
  return Object.values(stage.env).some((text) => text.includes(`\${${variable}}`));
}

/** A contract may serve two stages, of which one reads `env` and the other has the address in its code. */
function ignoresVariable(
  { command, file, folder, env, contract }: Stage,
  variable: string,
  url: string,
): boolean {
  const script = 'shell' in command ? command.shell : '';
  const ignore = ['**/{node_modules,venv,target,vendor}/**'];
  const files = [
    ...simpleCommands(script).flatMap((words) => words.map((word) => resolve(folder, word))),
    ...(file ? globSync('**', { cwd: folder, absolute: true, ignore }) : []),
  ].filter((path) => path !== resolve(contract.file) && isFile(path));
  const holds = (text: string): boolean =>
    `${script} ${Object.values(env)}`.includes(text) ||
    files.some((path) => readFileSync(path).includes(text));
  return holds(new URL(url).origin) && !holds(variable);
}
