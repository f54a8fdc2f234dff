// The list of what a process owns in the container engine. It is only appended to, so a kill cannot spoil it.

export type Kind = 'container' | 'network' | 'image';

export function ledgerLine(change: 'own' | 'disown', kind: Kind, name: string): string {
  return `${change} ${kind} ${name}\n`;
}

/** An image comes after the images that it is built on. */
export function ownedIn(ledger: string): Record<Kind, Set<string>> {
  const owned = { container: new Set<string>(), network: new Set<string>(), image: new Set<string>() };
  for (const line of ledger.split('\n').filter(Boolean)) {
    const [change, kind, name] = line.split(' ') as [string, Kind, string];
    if (change === 'own') owned[kind].add(name);
    else owned[kind].delete(name);
  }
  return owned;
}
