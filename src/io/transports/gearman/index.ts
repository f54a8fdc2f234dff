import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';

export const gearman: Transport = {
  name: 'gearman',
  title: 'a Gearman function',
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
