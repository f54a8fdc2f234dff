import { ACCEPTED_FILE } from '../engine/accepting/accepted-file.ts';

/** An accepted finding, as every report shows it. */
export interface AcceptedRecord {
  stage: string;
  law: string;
  summary: string;
  /** Where and when it is accepted. Empty if its kind is accepted throughout the law. */
  scope: string;
  /** `unneeded`: its law was judged, and it did not show. `unjudged`: its law was not judged. */
  state: 'seen' | 'unneeded' | 'unjudged';
}

export function describeAccepted({ stage, law, summary, scope, state }: AcceptedRecord): string {
  const finding = `${stage}: ${law}${scope && ` (${scope})`}: ${summary}`;
  return state === 'unneeded'
    ? `No longer needed for ${finding} Delete it from ${ACCEPTED_FILE}.`
    : `Accepted for ${finding}`;
}
