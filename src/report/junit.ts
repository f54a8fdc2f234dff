import { waiversOf } from './json.ts';
import type { ScenarioResult } from './results.ts';
import { escapeMarkup } from './text.ts';

/** Cucumber's JUnit report knows nothing of waivers, so they are added as properties of the suite. */
export function withWaivers(xml: string, scenarios: ScenarioResult[]): string {
  const properties = waiversOf(scenarios).map(
    ({ contract, name, reason }) =>
      `<property name="${escapeMarkup(`waived by ${contract}: ${name}`)}" value="${escapeMarkup(reason)}"/>`,
  );
  return properties.length === 0
    ? xml
    : xml.replace(
        /<testsuite [^>]*[^/]>/,
        (tag) => `${tag}\n  <properties>${properties.join('')}</properties>`,
      );
}
