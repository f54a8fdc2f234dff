import type { Path } from '../../../core/json/pointer.ts';
import type { Json } from '../../../core/json/value.ts';

/** One way in which a reader's schema cannot take what a writer's gives, by the rules of their format. */
export interface Incompatibility {
  /** `*` is any item of an array or a map. */
  path: Path;
  rule: string;
  words: string;
  /** A value that the writer may give, and that the reader refuses or misreads. */
  witness: Json;
}

/** What a report calls the writer and the reader. */
export interface Parties {
  from: string;
  to: string;
}

/** The incompatibilities of a part, as those of what holds it. `wrap` puts a witness in its place. */
export function inside(
  key: string | undefined,
  found: Incompatibility[],
  wrap: (part: Json) => Json,
): Incompatibility[] {
  return found.map((each) => ({
    ...each,
    path: key === undefined ? each.path : [key, ...each.path],
    witness: wrap(each.witness),
  }));
}
