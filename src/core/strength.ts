/** The ways in which an output field is damaged, to see whether anything would notice. */
export const DAMAGES = ['absent', 'constant', 'swapped', 'off by one'] as const;

export type Damage = (typeof DAMAGES)[number];

/** How well one run guards one field that the stage writes. */
export interface FieldStrength {
  /** `*` is any index, or any key of a map. The empty pointer is the whole message. */
  pointer: string;
  /** The damage that would go unnoticed. With none, the field is guarded. */
  missed: Damage[];
  /** The line that would guard it. A `…` is for the reader to fill in. */
  guard?: string;
  /** A user's own step was given the field. Such code cannot be put to a damaged output, so it is trusted. */
  isTrusted?: boolean;
}

export function unguardedIn(fields: FieldStrength[]): FieldStrength[] {
  return fields.filter(({ missed, isTrusted }) => missed.length > 0 && !isTrusted);
}

export function fieldName({ pointer }: FieldStrength): string {
  return pointer || '(the whole message)';
}

export function isFieldStrength({ pointer, missed, guard = '' }: FieldStrength): boolean {
  return (
    typeof pointer === 'string' && typeof guard === 'string' && missed.every((each) => DAMAGES.includes(each))
  );
}
