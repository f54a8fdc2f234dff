import { posix } from 'node:path';
import type { Block } from '../../../report/html/content.ts';

export interface Page {
  /** Without its extension, as in `contracts/links`. */
  path: string;
  sort?: string;
  title: string;
  blocks: Block[];
  siteOnly?: boolean;
}

export const HOME = 'index';
export const NAVIGATION: [label: string, path: string][] = [
  ['Overview', HOME],
  ['Can it ship?', 'matrix'],
  ['Fields', 'fields'],
  ['Laws', 'laws'],
];
export const SUBFOLDERS = ['contracts', 'pipelines', 'features', 'fields', 'results'] as const;

export function relativeLink(from: string, to: string, anchor?: string): string {
  const path = posix.relative(posix.dirname(`/${from}`), `/${to}`);
  return path.split('/').map(encodeURIComponent).join('/') + (anchor ? `#${encodeURIComponent(anchor)}` : '');
}
