import { describe } from 'node:test';
import { needs } from '../support/cli.ts';
import { needsWith } from '../transports/wired.ts';
import { play } from './play.ts';

const python = needs('python3');
const COMMITTER = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Test'],
    [`GIT_${role}_EMAIL`, 'test@example.com'],
  ]),
);

describe('the manual', () => {
  play('docs/tutorial.md', python);
  play('docs/guides/scenarios.md');
  play('docs/guides/findings.md');
  play('docs/guides/kafka-consumer.md', needsWith(['kafka-server-start'], 'confluent_kafka'));
  play('docs/guides/services.md');
  play('docs/guides/sink.md', python);
  play('docs/guides/windows.md', python);
  play('docs/guides/batch-job.md');
  play('docs/guides/pipelines.md');
  play('docs/guides/rewrite.md', python);
  play('docs/guides/ci.md');
  play('docs/guides/repositories.md', { ...needs('git'), env: COMMITTER });
  play('docs/guides/extending.md');
});
