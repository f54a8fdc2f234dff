import { takesWholeMessages } from '../../contract/ports/wiring.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import type { Fault } from '../../core/fault.ts';
import { hasRecurred } from '../../core/fault.ts';
import { escapeBytes } from '../../core/json/body.ts';
import { parseJsonDocuments } from '../../core/json/parse.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { messageFromBytes } from '../../core/message.ts';
import { type Codec, isByLine } from '../../io/formats/codec.ts';
import { withoutKnownSecrets } from '../../io/transports/secrets.ts';
import { STAND_INS } from '../fault-text.ts';
import { hideInFault } from '../hide-secrets.ts';
import { causeFor } from '../languages.ts';
import { indent, printable } from '../text.ts';
import { docString, keyworded, quoted } from './gherkin-text.ts';

/** The scenario in which some faults were found. */
export interface FaultSource {
  subject: Subject;
  seed: number;
  /** The steps that set the scene, a list of lines each. */
  given: string[][];
  /** The step that fails. */
  then: string;
  isReplay?: boolean;
}

/** The faults with their secrets hidden. Each that can be reproduced gets a regression feature in `keep`. */
export function faultsToReport(
  found: Fault[],
  { subject: { contract, stages }, seed, given, then, isReplay }: FaultSource,
): Fault[] {
  const needsSeed = contract.services.length > 0 && !given.some(([text]) => text?.startsWith('the seed is'));
  const scene = needsSeed ? [...given, [`the seed is ${seed}`]] : given;
  return found.map((fault) => {
    const hidden = hideInFault({ ...fault, cause: causeFor(fault, stages), causeIn: undefined }, contract);
    const canRecur = (hasRecurred(fault) || (fault.extent === 'once' && !isReplay)) && !fault.isOfOneStage;
    // With "***" for the secret the input would differ, and a feature that sent it could pass.
    const holdsSecret = fault.input.some((line) => withoutKnownSecrets(line) !== line);
    return canRecur && !holdsSecret
      ? {
          ...hidden,
          keep: withoutKnownSecrets(
            keptScenario(hidden, scene, then, stages[0] as Stage, contract.codecs?.input),
          ),
        }
      : hidden;
  });
}

/** As `faultsToReport`. A replay's fault gets its feature before it has recurred, since the run may end first. */
export function earlyFaultToReport(fault: Fault, source: FaultSource): Fault {
  const [reported] = faultsToReport(
    [fault.input.length > 0 ? { ...fault, extent: 'confirmed' } : fault],
    source,
  );
  return { ...(reported as Fault), extent: fault.extent };
}

function keptScenario(fault: Fault, given: string[][], then: string, first: Stage, codec?: Codec): string {
  const { supplied = [] } = fault;
  const sends = [
    ...supplied.filter(({ after }) => after === 0).map(supplying),
    ...sending(fault, first, codec),
    ...supplied.filter(({ after }) => after > 0).map(supplying),
  ];
  const steps = [...keyworded('Given', given), ...keyworded('When', sends), `Then ${then}`];
  const scenario = [
    ...(fault.hasStandIns ? [`# ${STAND_INS}`] : []),
    `Scenario: ${printable(fault.summary).slice(0, 200)}`,
    ...indent(steps),
  ];
  return `${[`Feature: Regression test for ${fault.law === 'expectation' ? 'a scenario' : fault.law}`, '', ...indent(scenario)].join('\n')}\n`;
}

/** The steps that send a fault's input: a doc string where that keeps the message exactly, and otherwise raw bytes. */
function sending({ input, wire, keys }: Fault, first: Stage, codec?: Codec): string[][] {
  const steps: (string | string[])[] = [];
  const bytesOf = (line: string): string =>
    takesWholeMessages(first.wiring) ? escapeBytes(line) : delimited(line, codec);
  for (const [index, line] of (wire?.input ?? input).entries()) {
    const json = Buffer.from(input[index] as string, 'latin1');
    const { value } = messageFromBytes(json);
    // Doc strings are JSON, unless the format can read them.
    const isRespelt = value !== undefined && codec && !codec.format.documents;
    const text = isRespelt ? stringifyJson(value) : Buffer.from(line, 'latin1').toString();
    const [last, key] = [steps.at(-1), keys?.input[index]];
    if (value === null && key !== undefined)
      steps.push(`upstream sends a tombstone for the key ${quoted(key)}`);
    else if (
      !isRespelt &&
      (value === undefined ||
        text !== (line === input[index] ? parseJsonDocuments(text)[0]?.compact : printable(text).trim()) ||
        /"""|```/.test(line))
    )
      steps.push(`upstream sends the bytes ${quoted(bytesOf(line))}`);
    else if (Array.isArray(last)) last.push(text);
    else steps.push([text]);
  }
  return steps.map((step) =>
    Array.isArray(step) ? ['upstream sends:', ...docString(step.join('\n'))] : [step],
  );
}

function supplying({ input, line, key }: NonNullable<Fault['supplied']>[number]): string[] {
  const sends = `the ${quoted(input)} input sends`;
  if (key !== undefined) return [`${sends} a tombstone for the key ${quoted(key)}`];
  const { value } = messageFromBytes(Buffer.from(line, 'latin1'));
  return value === undefined || /"""|```/.test(line)
    ? [`${sends} the bytes ${quoted(escapeBytes(line))}`]
    : [`${sends}:`, ...docString(stringifyJson(value))];
}

function delimited(line: string, codec?: Codec): string {
  if (!codec || isByLine(codec)) return `${escapeBytes(line)}\\n`;
  return escapeBytes(codec.delimiter.join([Buffer.from(line, 'latin1')]).toString('latin1'));
}
