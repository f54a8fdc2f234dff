// What a page says, independent of format. Its text is unescaped: only the renderers escape.
import type { Timeline } from '../../core/timeline.ts';

/** A symbol for each mark, so that colour is never the only cue, and the tone that gives its colour. */
export const MARKS = {
  held: ['✓', 'good'],
  passed: ['✓', 'good'],
  ready: ['✓', 'good'],
  broken: ['✗', 'bad'],
  failed: ['✗', 'bad'],
  'not ready': ['✗', 'bad'],
  unknown: ['?', 'doubt'],
  error: ['!', 'doubt'],
  stale: ['↻', 'doubt'],
  unproven: ['?', 'doubt'],
  measured: ['●', 'plain'],
  waived: ['◇', 'plain'],
  skipped: ['–', 'plain'],
  'not run': ['○', 'plain'],
} as const;

export type StatusMark = keyof typeof MARKS;

/** `to` is the path of a page, without its extension. */
export interface Target {
  to: string;
  anchor?: string;
}

export interface MarkSpan {
  mark: StatusMark;
  reason?: string;
  /** The mark depends on results that were not saved on this machine, so `docs --check` accepts any value. */
  isOpen?: boolean;
  /** Only in HTML: where the mark is explained, and a short note under it. */
  details?: Target;
  footnote?: Text;
}

export type Span =
  | string
  | { code: string }
  | { strong: string }
  | ({ link: string | { code: string } } & Target)
  | { note: Text }
  /** An ISO time. The reader's browser shows it as an age, so that the file is the same on every day. */
  | { time: string }
  | MarkSpan;

export type Text = Span | Text[];

export interface JsonLine {
  text: string;
  isChanged: boolean;
}

export interface Diagram {
  title: string;
  stages: { name: string; kind: string; page: string; services: string[]; stores: boolean }[];
  consumers: ({ name: string } & Target)[];
  /** Set if the pipeline is not a simple chain. */
  drawing?: Drawing;
}

export interface Drawing {
  /** In the order of the flow. `stage` is a position among the diagram's stages. */
  nodes: { sort: 'end' | 'stage' | 'store' | 'consumer'; name: string; stage?: number }[];
  arrows: { from: number; to: number; label: string; isFailure: boolean }[];
}

export type Block =
  /** With a `sort`, such as "Scenario", the site's search finds the heading. */
  | { heading: string; anchor?: string; sort?: string }
  | { paragraph: Text }
  | { facts: [label: string, value: Text][]; layout?: 'rows' }
  /** On a phone, the rows of a `list` become cards, while a `matrix` stays a grid. */
  | { table: string; layout: 'list' | 'matrix'; head: Text[]; rows: Text[][] }
  | { gherkin: string[] }
  | { log: string; title?: string }
  | { before: JsonLine[]; after: JsonLine[] }
  | { diagram: Diagram }
  /** Blocks that the reader unfolds. */
  | { fold: Text; blocks: Block[] }
  /** What varies with the seed or the machine stays out of files that are committed. */
  | { siteOnly: Block[]; otherwise?: Block[] }
  | { fromResults: Block[]; isOpen: boolean }
  | HtmlBlock;

/** Blocks that are left out of Markdown. */
export type HtmlBlock =
  | { verdict: StatusMark; title: string; text: Text }
  /** One law or scenario, with all that is known of it. */
  | { result: Text; mark: StatusMark; anchor?: string; isUnfolded?: boolean; blocks: Block[] }
  | { command: string; title: string }
  | { timeline: Timeline; caption: string }
  | { image: string; title: string };

export function joined(parts: Text[], separator = ', '): Text[] {
  return parts.flatMap((part, index) => (index > 0 ? [separator, part] : [part]));
}

export function paragraphs(text = ''): Block[] {
  return text
    .split(/\n\s*\n/)
    .filter((part) => part.trim() !== '')
    .map((part) => ({ paragraph: part.trim() }));
}

/** A heading and its blocks, or nothing where there are no blocks. */
export function section(heading: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [{ heading }, ...blocks] : [];
}

/** Facts, without those that have no value. */
export function knownFacts(facts: [string, Text | undefined | false][]): [string, Text][] {
  return facts.filter((fact): fact is [string, Text] => Boolean(fact[1]));
}

/** Prose on one line. */
export function flowed(text: string): string {
  return text.replace(/[ \t]*\r?\n\s*/g, ' ');
}
