import { type Fault, skipped, untilMended, type Verdict } from '../checks/fault.ts';
import { judgeRun } from '../checks/judge-run.ts';
import { isControl, waiverOf } from '../contract/contract.ts';
import { type FramingName, isLawAmong, type LawName, WINDOW_LAWS } from '../contract/names.ts';
import { withoutRepeats } from '../contract/repeats.ts';
import { isValidInput, validInputs } from '../contract/validity.ts';
import { formatPointer } from '../json/pointer.ts';
import { framing, mayComeFromPieces } from '../laws/framing.ts';
import type { Lab } from '../laws/lab.ts';
import type { Law, Traffic } from '../laws/law.ts';
import { survey } from '../laws/survey.ts';
import { validPart } from '../outcomes/valid-part.ts';
import { badEnding } from '../script/history.ts';

import { exampleIn } from './example.ts';
import { fail, failUnshrunk, isBatch, isRepeatable } from './failure.ts';
import { replayVerdict } from './replaying.ts';
import type { Scenario } from './scenario.ts';
import { whyVacuous } from './vacuity.ts';
import { vet } from './vetting.ts';

const FEW_REPEATS = 10;
const SINGLE_RUN_LAWS: LawName[] = ['conforms', 'no-loss', 'no-duplicates', 'passthrough'];

/** Applies a law to the messages that a scenario has sent. `part` is a piece of the law that can be waived by name. */
export async function judge(
  scenario: Scenario,
  name: LawName,
  law: Law,
  part?: FramingName,
): Promise<'skipped' | undefined> {
  const isShipped = scenario.story.law !== undefined;
  const isChecking = isShipped && name !== 'equivalence' && !scenario.replaying;
  if (!isShipped && !scenario.replaying) await scenario.settle();
  const { contract, lab, sent } = scenario;
  const traffic = {
    valid: withoutRepeats(contract, validInputs(contract, sent)),
    invalid: sent.filter(
      (message) => !isValidInput(contract, message) && !isControl(contract, message.value),
    ),
    stream: scenario.stream,
  };
  const waiver = waiverOf(contract, name) ?? (part && waiverOf(contract, part));

  const moot = contract.moot?.[part ?? name];
  if (moot) {
    scenario.record({ skipped: moot });
    return 'skipped';
  }

  let verdict: Verdict;
  if (waiver) verdict = skipped(`waived: ${waiver.reason}`);
  else if (scenario.replaying) verdict = await replayVerdict(scenario, scenario.replaying, name);
  else if (traffic.valid.length === 0 && (isShipped || name !== 'error-store'))
    verdict = skipped('no valid message was sent');
  else if (isChecking) verdict = await blamePrecisely(await law(lab, traffic), lab, traffic);
  else verdict = await judgeOwnRun(scenario, name, law, traffic);

  // The laws of windows know what must come out, so silence breaks them.
  const mayBeEmpty = isChecking && !waiver && !isLawAmong(WINDOW_LAWS, name);
  const vacuous = mayBeEmpty ? await whyVacuous(lab, traffic.valid) : undefined;
  const noise =
    name === 'deterministic' || lab.noise.places.length === 0 || verdict.skipped ? [] : [noiseNote(lab)];
  scenario.record({
    cases: verdict.cases,
    vacuous: verdict.vacuous ?? vacuous,
    example:
      isChecking && name === 'passthrough' && !verdict.skipped
        ? exampleIn((await survey(lab, traffic.valid)).history, contract)
        : undefined,
    notes: [
      ...(verdict.note ? [verdict.note] : []),
      ...noise,
      ...repeatsNote(validInputs(contract, sent).length, traffic),
      ...lab.runner.caveats,
    ],
  });
  if (verdict.faults.length > 0) fail(scenario, verdict.faults);
  await vet(scenario);
  if (verdict.skipped === undefined) return undefined;
  if (waiver && !isShipped) return scenario.skipAsWaived(verdict.skipped);
  if (!isShipped)
    scenario.refuse(
      `this step has nothing to judge: ${verdict.skipped}`,
      'Send messages that put it to the test, or remove the step.',
    );
  scenario.record({ skipped: verdict.skipped });
  return 'skipped';
}

/** In a user's scenario the run that really happened counts, even where it cannot be repeated. */
async function judgeOwnRun(scenario: Scenario, name: LawName, law: Law, traffic: Traffic): Promise<Verdict> {
  const { lab, history, isClosed } = scenario;
  const isSingleRun = SINGLE_RUN_LAWS.includes(name);
  if (isClosed && traffic.invalid.length === 0) {
    if (isSingleRun && !isRepeatable(scenario))
      failUnshrunk(
        scenario,
        judgeRun(history, lab.subject).filter((finding) => finding.law === name),
      );
    if (isSingleRun || (isRepeatable(scenario) && isBatch(scenario))) lab.adopt(traffic.valid, history);
  }
  const verdict = await law(lab, traffic);
  // The law ran the valid messages on their own. Among the invalid ones, they may have fared worse.
  const isMixed = isClosed && isSingleRun && traffic.invalid.length > 0 && !badEnding(history);
  if (isMixed && name !== 'conforms' && verdict.faults.length === 0) {
    const part = lab.subject.pipeline?.graph ? history : validPart(history, lab.contract);
    failUnshrunk(
      scenario,
      judgeRun(part, lab.subject).filter((finding) => finding.law === name),
    );
  }
  return verdict;
}

/** Leaves out the failures that another law's fault brings about, so that each fault is told once. */
async function blamePrecisely(verdict: Verdict, lab: Lab, { valid }: Traffic): Promise<Verdict> {
  const own: Fault[] = [];
  let other: LawName | undefined;
  for (const fault of verdict.faults) {
    const isPieces =
      mayComeFromPieces(fault) &&
      !lab.contract.moot?.pieces &&
      !waiverOf(lab.contract, 'framing') &&
      !waiverOf(lab.contract, 'pieces') &&
      (await framing(lab, valid, 'pieces')).faults.length > 0;
    const explainedBy = isPieces ? 'framing' : fault.explainedBy;
    if (explainedBy) other = explainedBy;
    else own.push(fault);
  }
  return other && own.length === 0 ? skipped(untilMended(other)) : { ...verdict, faults: own };
}

function noiseNote({ noise, subject }: Lab): string {
  return `Identical runs of "${subject.name}" differ at ${noise.places.map(formatPointer).join(', ')}, which comparisons therefore left out.`;
}

/** A few repeats are generated on purpose. Many mean that the ids are few, and that little was put to the test. */
function repeatsNote(sent: number, { valid }: Traffic): string[] {
  return sent > FEW_REPEATS + valid.length * 1.1
    ? [`Of ${sent} valid messages, ${sent - valid.length} were repeats, which the laws left out.`]
    : [];
}
