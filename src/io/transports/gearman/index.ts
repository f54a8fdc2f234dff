import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';

export const gearman: Transport = {
  name: 'gearman',
  title: 'a Gearman function',
  about: `
    No client is needed: the npm package has no TLS and misreads long answers, so stagecheck speaks the
    protocol.

    \`\${input.name}\` is the function for which the stage is a worker. With \`output: reply\`, the job's
    data and result together are the output. With \`errors: reply\`, a failure, exception or warning is an
    error record. With \`output: gearman\`, the stage submits jobs to \`\${output.name}\`. \`examples/jobs\`
    has both kinds of worker.

    - A job that the server merges into another counts as lost, unless the contract promises \`unique-jobs\`
      and its \`key\` is its \`id\`. Such a key has at most 63 bytes.
    - A job that kills its worker is retried for ever, unless the server has \`--job-retries\`.
    - TLS has been tried only through a proxy. \`pipe\` submits background jobs.`,
  broker: { name: 'gearman', scheme: 'gearman', port: 4730, recipe },
  acknowledges: true,
  replies: true,
  options: {
    unique: 'The unique id of a job: random (default), or key. The server merges jobs that share one.',
    jobs: 'How a stage is sent its jobs: foreground (default), or background, which have no reply.',
  },
  given: ({ unique, jobs }) => ({ keys: unique === 'key', replies: jobs !== 'background' }),
  open: lazily(() => import('./channel.ts')),
};
