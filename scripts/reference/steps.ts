// docs/reference/steps.md
import { LISTED_STEPS } from '../../steps/common.ts';
import { page } from './page.ts';

function stepSection([heading, steps]) {
  const examples = steps.map(({ keyword, example, about }) => `# ${about}\n${keyword} ${example}\n`);
  return `## ${heading}\n\n\`\`\`gherkin\n${examples.join('\n')}\`\`\`\n`;
}

export const stepsPage = () =>
  page('Steps', [
    '`stagecheck steps [WORD]` prints the same list. [Writing scenarios](../guides/scenarios.md) says how they work together.',
    ...Object.entries(LISTED_STEPS).map(stepSection),
  ]);
