/** Three significant digits, which is already finer than a measurement of speed can repeat. */
export function amount(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function duration(ms: number): string {
  return ms >= 1000 ? `${amount(ms / 1000)} s` : `${amount(ms)} ms`;
}

export const MEGABYTE = 2 ** 20;

export function megabytes(bytes: number): string {
  return `${amount(bytes / MEGABYTE)} MB`;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
