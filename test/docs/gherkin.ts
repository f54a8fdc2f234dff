// Holds the Gherkin of the manual to Cucumber's own parser and matcher.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { VOCABULARY } from '../../steps/vocabulary.ts';
import { read } from './pages.ts';

const besideCucumber = createRequire(import.meta.resolve('@cucumber/cucumber'));
const { AstBuilder, compile, GherkinClassicTokenMatcher, Parser } = besideCucumber('@cucumber/gherkin');
const { CucumberExpression, ParameterTypeRegistry } = besideCucumber('@cucumber/cucumber-expressions');

const registry = new ParameterTypeRegistry();
const matcher = (expression) => new CucumberExpression(expression, registry);
const OURS = Object.values(VOCABULARY).flatMap((steps) => steps.map(({ expression }) => matcher(expression)));

/** A block may be a feature, some of its scenarios, or some steps. */
function stepsIn(text) {
  const scenarios = /^\s*(Scenario|Background)/m.test(text) ? text : `Scenario: steps\n${text}`;
  const feature = /^Feature:/m.test(text) ? text : `Feature: block\n${scenarios}`;
  const document = new Parser(
    new AstBuilder(() => crypto.randomUUID()),
    new GherkinClassicTokenMatcher(),
  ).parse(feature);
  // A misspelt first keyword would turn its step into a description.
  for (const { scenario } of document.feature.children)
    assert.doesNotMatch(scenario?.description ?? '', /^\s*\w+ (the "|upstream|downstream)/);
  return compile(document, 'block', () => crypto.randomUUID()).flatMap(({ steps }) => steps);
}

export function checkGherkin({ page, text }) {
  const own = [...read(page).matchAll(/^(?:Given|When|Then)\('(.+?)',/gm)].map(([, each]) => matcher(each));
  const steps = stepsIn(text);
  assert.ok(steps.length > 0, 'it has no step');
  for (const step of steps) {
    const matches = [...OURS, ...own].filter((expression) => expression.match(step.text));
    assert.equal(matches.length, 1, `${matches.length} definitions match: ${step.text}`);
    assert.equal(
      Boolean(step.argument),
      step.text.endsWith(':'),
      `a doc string or table goes with a colon: ${step.text}`,
    );
  }
}
