// What the laws of several inputs share.
import { hasWorkFor } from '../../contract/contract.ts';
import { type Join, joinKeyText, whyUnjoined } from '../../contract/inputs/join.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { type Script, sendInTurns } from '../../core/script/script.ts';
import { combine, nothingGetsThrough, unknown, type Verdict } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import type { Listing } from '../../engine/law.ts';
import { partnersFor, partnersOf } from '../../engine/running/with-partners.ts';
import { withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import type { Partners } from '../../generate/partners.ts';

export function hasInputs({ contract }: Listing): boolean {
  return Boolean(contract?.inputs.size);
}

/** What a scenario has sent to the named inputs. */
export function givenIn({ setting }: Session): readonly Message[] | undefined {
  return setting.find((action) => action.do === 'partners')?.given;
}

/** What these messages meet in the session's runs: on one input, and on the others. */
export function partnersOn(
  session: Session,
  input: string,
  messages: readonly Message[],
): { own: Message[]; others: Message[] } {
  const all = partnersFor(session.subject, session.runner.seed, messages, givenIn(session));
  return {
    own: all.filter((each) => each.input === input),
    others: all.filter((each) => each.input !== input),
  };
}

/** A run of just these messages, each to its own input, with no partner added. */
export function inThisOrder(session: Session, ...turns: (readonly Message[])[]): Script {
  return [
    ...session.setting.filter((action) => action.do !== 'partners'),
    ...sendInTurns(turns.flat()),
    { do: 'close' },
  ];
}

/** Judges each join that `isJudged`, on the sound messages that have a partner there. */
export async function judgeEachJoin(
  session: Session,
  valid: JsonMessage[],
  isJudged: (join: Join) => boolean,
  judge: (partners: Partners, messages: JsonMessage[]) => Promise<Verdict>,
): Promise<Verdict> {
  const { contract, subject, runner } = session;
  const unjoined = whyUnjoined(contract);
  const verdicts: Verdict[] = unjoined === undefined ? [] : [unknown(unjoined)];
  for (const partners of partnersOf(subject, runner.seed).filter(({ join }) => isJudged(join))) {
    const { input, join } = partners;
    const { clean } = await baselineOf(session, valid);
    if (clean.length === 0) return nothingGetsThrough();
    const keys = new Set(
      partnersOn(session, input, clean).own.map(({ value }) => joinKeyText(value, join.partnerKey)),
    );
    keys.delete(undefined);
    const met = withoutLongMessages(clean).filter(
      ({ value }) => hasWorkFor(contract, value) && keys.has(joinKeyText(value, join.mainKey)),
    );
    verdicts.push(met.length > 0 ? await judge(partners, met) : nothingMeets(input, join));
  }
  return combine(verdicts);
}

function nothingMeets(input: string, { mainKey, partnerKey }: Join): Verdict {
  const [main, partner] = [mainKey, partnerKey].map((key) => key.map(formatPointer).join(' and '));
  return unknown(
    `no message met one from "${input}"\n  Check that ${main} and its ${partner} can be equal. The text "7" is not the number 7.`,
  );
}
