import type { Examples } from '@cucumber/messages';

/** A mistake on one line of a feature. */
export interface Problem {
  what: string;
  remedy: string;
  line: number;
  /** Set if the problem concerns only this `Examples` block of an outline. */
  examples?: Examples;
}
