import type { Examples } from '@cucumber/messages';

/** A mistake on one line of a feature. */
export interface Problem {
  what: string;
  remedy: string;
  line: number;
  /** Where it concerns only these examples of an outline, and not the others. */
  examples?: Examples;
}
