// A project with one stage, which copies its input.
import { project } from '../support/cli.ts';

const CONTRACT = {
  stage: 'copy',
  input: { type: 'object', required: ['id'], properties: { id: { type: 'integer' } } },
  id: '/id',
};
export const scenario = (name, steps = '') => `
  Scenario: ${name}
    Given the "copy" stage
    When upstream sends:
      """
      {"id": 1}
      """
    Then downstream receives the messages unchanged
    ${steps}
`;
const FEATURE = `Feature: Copying${scenario('One')}`;

export function staged(stage, files = {}, contract = {}) {
  return project({
    'contracts/copy.contract.json': { ...CONTRACT, ...contract },
    'stages/copy/stage.json': { contract: 'copy', timeout: '20s', ...stage },
    'features/copy.feature': FEATURE,
    ...files,
  });
}
