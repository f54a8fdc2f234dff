import { escapeMarkup } from '../text.ts';
import type { Target } from './content.ts';

/** The address of a target, if it has a page. */
export type Href = (target: Target) => string | undefined;

export function linked(html: string, address: string | undefined): string {
  return address === undefined ? html : `<a href="${escapeMarkup(address)}">${html}</a>`;
}
