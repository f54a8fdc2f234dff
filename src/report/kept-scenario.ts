import type { Fault } from '../checks/fault.ts';
import { messageFromBytes } from '../json/message.ts';
import { parseJsonDocuments } from '../json/parse.ts';
import { docString, keyworded, quoted } from './gherkin-text.ts';
import { escapeBytes, indent, printable } from './text.ts';

/** A feature that sends a fault's smallest input. `given` is the steps that set the scene, a list of lines each. */
export function keptScenario(fault: Fault, given: string[][], then: string): string {
  const steps = [...keyworded('Given', given), ...keyworded('When', sending(fault.input)), `Then ${then}`];
  const scenario = [`Scenario: ${printable(fault.summary).slice(0, 200)}`, ...indent(steps)];
  return `${[`Feature: Regression test for ${fault.law === 'expectation' ? 'a scenario' : fault.law}`, '', ...indent(scenario)].join('\n')}\n`;
}

/** JSON goes in doc strings, where it has no white space that they would drop. Anything else goes as bytes. */
function sending(lines: string[]): string[][] {
  const steps: (string | string[])[] = [];
  for (const line of lines) {
    const { bytes, value } = messageFromBytes(Buffer.from(line, 'latin1'));
    const last = steps.at(-1);
    if (
      value === undefined ||
      parseJsonDocuments(bytes.toString())[0]?.compact !== bytes.toString() ||
      /"""|```/.test(line)
    )
      steps.push(line);
    else if (Array.isArray(last)) last.push(bytes.toString());
    else steps.push([bytes.toString()]);
  }
  return steps.map((step) =>
    Array.isArray(step)
      ? ['upstream sends:', ...docString(step.join('\n'))]
      : [`upstream sends the bytes ${quoted(`${escapeBytes(step)}\\n`)}`],
  );
}
