import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../../../plugins/workspace.ts';
import type { Recipe } from '../broker.ts';

const ready = /Server startup complete/;
const user = 'stagecheck';
/** Plugins open ports on every interface, and the image enables the one for Prometheus. */
const NO_PLUGINS = '[].';
const LOOPBACK_ONLY = '-kernel inet_dist_use_interface {127,0,0,1}';
/** RabbitMQ 4.3 refuses `durable: false` without this. In rabbitmq.conf, older servers would refuse the setting. */
const TRANSIENT_QUEUES = '-rabbit permit_deprecated_features #{transient_nonexcl_queues=>true}';

export const recipe: Recipe = {
  programs: ['rabbitmq-server'],
  async start(program, workspace) {
    const { folder, run } = workspace;
    const { password, config, env } = await settings('127.0.0.1', workspace);
    writeFileSync(join(folder, 'rabbitmq.conf'), config);
    writeFileSync(join(folder, 'plugins'), NO_PLUGINS);
    // Left to itself, Erlang starts an epmd that outlives us.
    await run(['epmd', '-d'], { ready: /epmd running/, env });
    await run([unwrapped(program)], {
      ready,
      env: {
        ...env,
        ERL_AFLAGS: `${LOOPBACK_ONLY} -start_epmd false`,
        HOME: folder,
        RABBITMQ_CONFIG_FILE: join(folder, 'rabbitmq.conf'),
        RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'plugins'),
        RABBITMQ_MNESIA_BASE: join(folder, 'data'),
        RABBITMQ_LOG_BASE: folder,
        RABBITMQ_LOGS: '-',
        // These do not exist, and keep the settings of the machine's own server out.
        RABBITMQ_CONF_ENV_FILE: join(folder, 'rabbitmq-env.conf'),
        RABBITMQ_CONFIG_FILES: join(folder, 'conf.d'),
        RABBITMQ_ADVANCED_CONFIG_FILE: join(folder, 'advanced.config'),
      },
    });
    return { user, password };
  },
  image: 'rabbitmq:4',
  async contain(workspace) {
    const { password, config, env } = await settings('0.0.0.0', workspace);
    const plugins = '/etc/rabbitmq/stagecheck_plugins';
    return {
      user,
      password,
      env: { ...env, RABBITMQ_ENABLED_PLUGINS_FILE: plugins },
      files: { '/etc/rabbitmq/conf.d/90-stagecheck.conf': config, [plugins]: NO_PLUGINS },
      ready,
    };
  },
};

async function settings(host: string, { port, freePort }: Pick<Workspace, 'port' | 'freePort'>) {
  const password = randomUUID();
  return {
    password,
    config: `listeners.tcp.default = ${host}:${port}\ndefault_user = ${user}\ndefault_pass = ${password}\n`,
    env: {
      ERL_AFLAGS: LOOPBACK_ONLY,
      ERL_EPMD_ADDRESS: '127.0.0.1',
      ERL_EPMD_PORT: String(await freePort()),
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: TRANSIENT_QUEUES,
      RABBITMQ_DIST_PORT: String(await freePort()),
      RABBITMQ_NODENAME: `stagecheck${port}@localhost`,
      // It shares the cores with the stage, so its threads are not tied to any.
      RABBITMQ_SCHEDULER_BIND_TYPE: 'u',
    },
  };
}

/** What Linux packages put on the PATH is a wrapper that runs the machine's own server, as another user. */
function unwrapped(program: string): string {
  const real = realpathSync(program);
  const places = ['../../lib/rabbitmq/bin/rabbitmq-server', '../rabbitmq-server'];
  return places.map((place) => join(real, place)).find(existsSync) ?? program;
}
