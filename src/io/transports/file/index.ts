import { lazily, type Transport } from '../transport.ts';

export const file: Transport = {
  name: 'file',
  title: 'a file',
  isPath: true,
  isStream: true,
  open: lazily(() => import('./channel.ts')),
};
