import type { LawName } from '../../../contract/promises/names.ts';
import type { Subject } from '../../../contract/subject.ts';
import { counted, type Fact, type Finding, times } from '../../../core/finding.ts';
import { eventsOf, type History, messagesOf, type Requested } from '../../../core/script/history.ts';
import { checkEnding } from '../ending.ts';
import { judgeRun } from '../judge-run.ts';

/** A run in which one message was sent twice, and the same run with it sent once. */
export interface Repetition {
  law: LawName;
  /** As in "A message that came again straight after itself". */
  what: string;
  /** Why the work is usually done twice in this case. */
  cause: string;
  twice: History;
  once: History;
  /** How often each side effect of that message may be seen. */
  allowed: Map<string, number>;
  effectsIn(history: History): string[];
}

/** Whether the stage replies to requests. Every request gets a reply, so a second reply is not a duplicate. */
export function repliesToEach({ stages }: Subject): boolean {
  return stages.at(-1)?.wiring.output.transport === 'reply';
}

export function succeeded(calls: Requested[]): Requested[] {
  return calls.filter(({ failed }) => !failed);
}

export function countOf(keys: string[], key: string): number {
  return keys.filter((each) => each === key).length;
}

/** The repeat must have changed nothing: not the outputs, the error store, or the calls. */
export function checkDoneOnce(repetition: Repetition, subject: Subject): Finding[] {
  const { law, what, cause, twice, once, allowed, effectsIn } = repetition;
  const blame = (kind: string, summary: string, facts: Fact[], why: string | undefined): Finding[] => [
    { law, kind, summary: `${what} ${summary}.`, facts, cause: why, suspects: [] },
  ];
  const [ending] = checkEnding(twice, subject);
  if (ending) return blame('stops', 'upset the stage', [['ending', ending.summary]], ending.cause);
  const [usual, seen] = [once, twice].map((run) => messagesOf(run, 'received').length) as [number, number];
  const counts: Fact[] = [
    ['sent once', counted(usual, 'output')],
    ['sent twice', counted(seen, 'output')],
  ];
  if (seen > usual && !repliesToEach(subject)) return blame('repeated', 'came out twice', counts, cause);
  if (eventsOf(twice, 'stored').length > eventsOf(once, 'stored').length)
    return blame(
      'stored',
      'went to the error store',
      [],
      'A repeat is no error. Acknowledge it, and drop it.',
    );
  if (seen < usual || judgeRun(twice, subject).some(({ kind }) => kind === 'lost')) {
    const why = 'A message is marked as done before it is, or the repeat is dropped with another message.';
    return blame('lost', 'was lost, or cost another message its output', counts, why);
  }
  const effects = effectsIn(twice);
  const [request, most = 0] = [...allowed].find(([key, count]) => countOf(effects, key) > count) ?? [];
  if (request === undefined) return [];
  const facts: Fact[] = [
    ['request', request],
    ['made', `${times(countOf(effects, request))}, not ${times(most)}`],
  ];
  return blame('repeated-call', 'had its side effect twice', facts, `${cause} Look before the call is made.`);
}
