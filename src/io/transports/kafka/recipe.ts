import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Recipe } from '../broker.ts';

const ready = /Kafka Server started/;
const CLUSTER_ID = 'c3RhZ2VjaGVjay1rYWZrYQ';

/** A server that lives for minutes gains nothing from the optimising compiler, a parallel collector or verified classes. */
const JVM = {
  KAFKA_HEAP_OPTS: '-Xms256m -Xmx512m',
  KAFKA_JVM_PERFORMANCE_OPTS: [
    '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData',
    '-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote',
  ].join(' '),
  // Kafka's default opens a port on every interface.
  KAFKA_JMX_OPTS: '-Djava.awt.headless=true',
};

const LOGGING = {
  'appender.out.type': 'Console',
  'appender.out.name': 'out',
  'rootLogger.level': 'ERROR',
  'rootLogger.appenderRef.out.ref': 'out',
  'logger.start.name': 'kafka.server.KafkaRaftServer',
  'logger.start.level': 'INFO',
};

/** A single node that is its own controller, with its batching and rebalance delays turned off. */
function settingsFor(host: string, port: number, controllerPort: number): Record<string, string | number> {
  return {
    'node.id': 1,
    'process.roles': 'broker,controller',
    listeners: `PLAINTEXT://${host}:${port},CONTROLLER://127.0.0.1:${controllerPort}`,
    'advertised.listeners': `PLAINTEXT://127.0.0.1:${port}`,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT',
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': `1@127.0.0.1:${controllerPort}`,
    'controller.quorum.append.linger.ms': 0,
    'broker.heartbeat.interval.ms': 200,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 100,
    'group.coordinator.append.linger.ms': 0,
    'offsets.topic.num.partitions': 1,
    'offsets.topic.replication.factor': 1,
    'transaction.state.log.num.partitions': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'log.cleaner.dedupe.buffer.size': 2 ** 21,
    // Generated event times reach 2038, and frameworks stamp what they write with them.
    'log.message.timestamp.after.max.ms': Number.MAX_SAFE_INTEGER,
    'log.segment.delete.delay.ms': 0,
    'num.network.threads': 1,
    'num.io.threads': 2,
  };
}

export const recipe: Recipe = {
  programs: ['kafka-server-start.sh', 'kafka-server-start'],
  async start(program, { port, folder, freePort, run }) {
    const write = (name: string, properties: object): string => {
      const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
      writeFileSync(join(folder, name), lines.join(''));
      return name;
    };
    const server = write('server.properties', {
      ...settingsFor('127.0.0.1', port, await freePort()),
      'log.dirs': 'data',
    });
    const logging = `-Dlog4j2.configurationFile=${write('log4j2.properties', LOGGING)}`;
    const env = { ...JVM, KAFKA_LOG4J_OPTS: logging, LOG_DIR: folder };
    const storage = program.replace(/server-start(?=(\.sh)?$)/, 'storage');
    await run([storage, 'format', '--cluster-id', CLUSTER_ID, '--config', server], { env });
    await run([program, server], { ready, env });
    return {};
  },
  image: 'apache/kafka:4.1.0',
  async contain({ port, freePort }) {
    const settings = Object.entries(settingsFor('0.0.0.0', port, await freePort())).map(([key, value]) => [
      `KAFKA_${key.toUpperCase().replaceAll('.', '_')}`,
      String(value),
    ]);
    return { env: { ...JVM, ...Object.fromEntries(settings), CLUSTER_ID }, ready };
  },
};
