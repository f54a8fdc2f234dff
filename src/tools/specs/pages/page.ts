import { posix } from 'node:path';
import type { Timeline } from '../../../core/timeline.ts';
import type { JsonLine } from '../example.ts';
import type { State } from '../model.ts';
import type { Readiness } from '../readiness.ts';

/** A page's content, independent of format. Its text is unescaped: only the renderers escape. */
export interface Page {
  /** Without its extension, as in `contracts/links`. */
  path: string;
  sort?: string;
  title: string;
  blocks: Block[];
  siteOnly?: boolean;
}

export type StatusMark = State | Readiness['state'];

export type Span =
  | string
  | { code: string }
  | { strong: string }
  | { link: string | { code: string }; to: string; anchor?: string }
  | { note: Text }
  /** `isOpen`: the mark depends on results that were not saved on this machine, so `docs --check` accepts any value. */
  | { mark: StatusMark; reason?: string; isOpen?: boolean };

export type Text = Span | Text[];

export interface Diagram {
  title: string;
  stages: { name: string; kind: string; page: string; services: string[]; stores: boolean }[];
  /** Set if the pipeline is not a simple chain. */
  drawing?: Drawing;
}

export interface Drawing {
  /** In the order of the flow. `stage` is a position among the diagram's stages. */
  nodes: { sort: 'end' | 'stage' | 'store'; name: string; stage?: number }[];
  arrows: { from: number; to: number; label: string; isFailure: boolean }[];
}

export type Block =
  | { heading: string; anchor?: string }
  | { paragraph: Text }
  | { facts: [label: string, value: Text][] }
  /** On a phone, the rows of a `list` become cards, while a `matrix` stays a grid. */
  | { table: string; layout: 'list' | 'matrix'; head: Text[]; rows: Text[][] }
  | { gherkin: string[] }
  | { log: string }
  | { before: JsonLine[]; after: JsonLine[] }
  | { diagram: Diagram }
  | { timeline: Timeline; caption: string }
  /** What varies with the seed or the machine stays out of files that are committed. */
  | { siteOnly: Block[]; otherwise?: Block[] }
  | { fromResults: Block[]; isOpen: boolean };

export const HOME = 'index';
export const NAVIGATION: [label: string, path: string][] = [
  ['Overview', HOME],
  ['Can it ship?', 'matrix'],
  ['Fields', 'fields'],
  ['Laws', 'laws'],
];
export const SUBFOLDERS = ['contracts', 'pipelines', 'features', 'fields'] as const;

/** A symbol for each mark, so that colour is never the only cue. */
export const SYMBOLS: Record<StatusMark, string> = {
  held: '✓',
  passed: '✓',
  ready: '✓',
  broken: '✗',
  failed: '✗',
  'not ready': '✗',
  unknown: '?',
  error: '!',
  stale: '↻',
  unproven: '?',
  waived: '◇',
  skipped: '–',
  'not run': '○',
};

export function joined(parts: Text[], separator = ', '): Text[] {
  return parts.flatMap((part, index) => (index > 0 ? [separator, part] : [part]));
}

export function paragraphs(text = ''): Block[] {
  return text
    .split(/\n\s*\n/)
    .filter((part) => part.trim() !== '')
    .map((part) => ({ paragraph: part.trim() }));
}

/** Prose on one line. */
export function flowed(text: string): string {
  return text.replace(/[ \t]*\r?\n\s*/g, ' ');
}

export function relativeLink(from: string, to: string): string {
  const path = posix.relative(posix.dirname(`/${from}`), `/${to}`);
  return path.split('/').map(encodeURIComponent).join('/');
}
