import { counted } from '../../../core/finding.ts';
import { type FieldStrength, fieldName, unguardedIn } from '../../../core/strength.ts';
import { describeAccepted } from '../../../report/accepted-text.ts';
import {
  type Block,
  joined,
  knownFacts,
  MARKS,
  type MarkSpan,
  type Target,
  type Text,
} from '../../../report/html/content.ts';
import { faultBlocks } from '../../../report/html/fault-blocks.ts';
import { clip } from '../../../report/text.ts';
import { stateOf } from '../build-model.ts';
import type { ContractSpec, LineUp, Model, PipelineSpec, Standing } from '../model.ts';
import { readinessOf } from '../readiness.ts';
import type { SavedResult } from '../results/result-store.ts';
import { repeatCommand, type Verdict } from '../verdicts.ts';
import type { Links } from './links.ts';

const MOST_NAMED = 8;

/** A verdict in a table. `details` is where `verdictBlock` explains it. */
export function markOf({ state, reason, result, outdated }: Standing, details?: Target): MarkSpan {
  const accepted = (result?.accepted ?? []).map(describeAccepted);
  const saved = result ?? outdated;
  return {
    mark: state,
    reason: [reason ?? [], accepted].flat().join('; ') || undefined,
    isOpen: state === 'not run',
    details,
    footnote: saved && joined([...(state === 'held' ? evidenceOf(saved) : []), { time: saved.at }]),
  };
}

export function readinessMark(
  model: Model,
  spec: ContractSpec | PipelineSpec,
  lineUp: LineUp,
  links: Links,
): MarkSpan {
  const { state, reason, isComplete, fields, oldest } = readinessOf(model, spec, lineUp);
  const footnotes: Text[] = [
    ...(fields.length > 0 ? [guardedShare(fields)] : []),
    ...(oldest ? [['oldest result: ', { time: oldest }]] : []),
  ];
  return {
    mark: state,
    reason,
    isOpen: !isComplete,
    details: { to: links.pathOf(lineUp) },
    footnote: footnotes.length > 0 ? joined(footnotes, '; ') : undefined,
  };
}

export function guardedShare(fields: FieldStrength[]): string {
  return `${fields.length - unguardedIn(fields).length} of ${counted(fields.length, 'written field')} guarded`;
}

export function isFailure({ standing }: Verdict): boolean {
  return MARKS[standing.state][1] === 'bad';
}

/** One line on why a verdict is what it is. */
export function gistOf({ reason, result }: Standing): string {
  return clip(result?.faults?.[0]?.summary ?? result?.detail?.split('\n')[0] ?? reason ?? '', 200);
}

/** All that is known of a verdict: its reason, smallest input, age, strength, accepted findings and command. */
export function verdictBlock(
  root: string,
  verdict: Verdict,
  { title, anchor, lead = [] }: { title: Text; anchor?: string; lead?: Block[] },
): Block {
  const { state, reason, result, outdated } = verdict.standing;
  const saved = result ?? outdated;
  const isUnfolded = isFailure(verdict);
  const gist = isUnfolded ? '' : gistOf(verdict.standing);
  const accepted = saved?.accepted?.length ? [`${counted(saved.accepted.length, 'finding')} accepted`] : [];
  const notes: Text[] = [gist || [], accepted, saved ? { time: saved.at } : []].flat();
  const command = { title: saved ? 'Repeat' : 'Run it', command: repeatCommand(root, verdict) };
  return {
    result: [title, notes.length > 0 ? { note: joined(notes, ' · ') } : ''],
    mark: state,
    anchor,
    isUnfolded,
    blocks: [
      ...lead,
      ...(outdated
        ? [{ paragraph: ['Its last result, which no longer counts: ', { mark: stateOf(outdated) }] }]
        : []),
      ...(saved ? savedBlocks(saved) : [{ paragraph: reason ?? 'No result was saved.' }]),
      ...(saved || state === 'not run' ? [command] : []),
      ...(saved?.timelines ?? []).map((timeline) => ({ timeline, caption: timeline.caption })),
    ],
  };
}

function savedBlocks(saved: SavedResult): Block[] {
  const { feature, status, reason, failedStep, faults, detail, accepted = [], strength = [] } = saved;
  const unguarded = unguardedIn(strength).map((field): Text => ({ code: fieldName(field) }));
  const rest = unguarded.length > MOST_NAMED ? [`and ${unguarded.length - MOST_NAMED} more`] : [];
  const facts = knownFacts([
    ['Failed at', failedStep && { code: failedStep }],
    [status === 'skipped' ? 'Why' : 'Not judged', reason],
    ['Judged', evidenceOf(saved)[0]],
    [
      'Strength',
      strength.length > 0 && [
        `${guardedShare(strength)} by the ${feature ? 'scenario' : 'contract'}`,
        unguarded.length > 0 ? { note: ['Not: ', joined([...unguarded.slice(0, MOST_NAMED), ...rest])] } : '',
      ],
    ],
  ]);
  return [
    { facts, layout: 'rows' },
    ...accepted.map((each) => ({ paragraph: describeAccepted(each) })),
    ...(faults?.flatMap(faultBlocks) ?? (detail ? [{ log: detail }] : [])),
  ];
}

function evidenceOf({ name, cases }: SavedResult): string[] {
  return cases ? [counted(cases, name === 'fits' ? 'edge' : 'message')] : [];
}
