import { coversAll, type Places, placesWithin } from '../../../core/json/places.ts';
import type { Path } from '../../../core/json/pointer.ts';

/** The places that a stage may change, as a tree. */
export class FreeTree {
  /** Everything here may change. */
  readonly isFree: boolean;
  /** Nothing here may. */
  readonly isFixed: boolean;
  private readonly named: Map<string, FreeTree>;
  private readonly others: FreeTree;

  /** `path` has `*` for any key but the named ones. */
  constructor(
    places: Places,
    readonly path: Path = [],
  ) {
    this.isFree = coversAll(places);
    this.isFixed = places.length === 0;
    const isLeaf = this.isFree || this.isFixed;
    const names = isLeaf ? [] : places.map(([first]) => first as string).filter((name) => name !== '*');
    this.named = new Map(
      names.map((name) => [name, new FreeTree(placesWithin(places, name), [...path, name])]),
    );
    this.others = isLeaf ? this : new FreeTree(placesWithin(places, '*'), [...path, '*']);
  }

  /** The tree under every key or index, unless it differs between them. */
  get withinEach(): FreeTree | undefined {
    return this.named.size === 0 ? this.others : undefined;
  }

  within(key: string | number): FreeTree {
    return this.withinEach ?? this.named.get(String(key)) ?? this.others;
  }
}
