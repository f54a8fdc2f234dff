import type { Stage } from '../src/contract/stage.ts';
import { counted, type Fact } from '../src/core/finding.ts';
import { stringifyJson } from '../src/core/json/stringify.ts';
import type { Json } from '../src/core/json/value.ts';
import { eventsOf } from '../src/core/script/history.ts';
import type { Table } from '../src/core/script/script.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import { positionOf } from '../src/gherkin/position.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import type { Argument } from '../src/gherkin/step-arguments.ts';
import { keepQuiet, observe } from '../src/gherkin/turn.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { labelOfDatabase } from '../src/rig/resources/run-resources.ts';
import { Given, type StepDefinition, Then, When } from './define.ts';

const MOST_LISTED = 5;

const OWNER: Phrase<string | undefined> = [
  ['', () => undefined],
  [' of the {string=sink} stage', (name) => name, 'For one stage of a pipeline.'],
];

const STAGE: Phrase<string | undefined> = [
  ['the stage', () => undefined],
  ['the {string=sink} stage', (name) => name, 'For one stage of a pipeline.'],
];

const CONNECTION: Phrase<'cut' | 'reconnect'> = [
  ['cut off from', () => 'cut', 'Resets its connections to Postgres, and any new ones.'],
  ['reconnected to', () => 'reconnect', 'Lets it connect again. If the cut makes it exit, it is restarted.'],
];

/** The position of the named stage, or else of the only one that has a database. */
function ownerOf(scenario: Scenario, name: string | undefined, maySearch = false): number | undefined {
  const { stages } = scenario.subject;
  const candidates = name === undefined ? stages : [stages[positionOf(scenario, name)] as Stage];
  const [owner, second] = candidates.filter(({ database }) => database);
  if (!owner)
    scenario.refuse(
      `"${name ?? scenario.subject.name}" has no database`,
      'Add one to the stage file, as in: database: { engine: postgres, schema: schema.sql }',
    );
  if (!second) return stages.indexOf(owner);
  if (maySearch) return undefined;
  return scenario.refuse('several stages have a database', `Name one, as in: the "${second.name}" stage`);
}

function tableIn(scenario: Scenario, name: string, owner: string | undefined, argument: Argument): Table {
  const [columns, ...rows] = typeof argument === 'object' ? argument.raw() : [];
  if (!columns)
    scenario.refuse('this step needs a table', 'Put a row of column names under it, and then the rows.');
  const odd = columns.find((column, at) => column === '' || columns.indexOf(column) < at);
  if (odd !== undefined)
    scenario.refuse(`the table has a column "${odd}" that is unnamed or repeated`, 'Name each column once.');
  return { name, columns, rows, stage: ownerOf(scenario, owner, true), at: scenario.text.location };
}

async function expectRows(scenario: Scenario, table: Table): Promise<void> {
  const { text, subject } = scenario;
  // A stage that exits at the end of its input has written all by then. A daemon must be waited for.
  if (!scenario.isClosed && (text.hasLaterAction || subject.stages.some(({ stop }) => stop === 'signal')))
    await scenario.perform({ do: 'await-table', table });
  await observe(scenario);
  if (!scenario.isClosed) await keepQuiet(scenario);
  const { missing, unexpected } = await scenario.compareTable(table);
  const listed = (label: string, rows: Json[][]): Fact[] => [
    ...rows.slice(0, MOST_LISTED).map((row): Fact => {
      const fields = table.columns.map((column, at) => [column, row[at] as Json]);
      return [label, stringifyJson(Object.fromEntries(fields))];
    }),
    ...(rows.length > MOST_LISTED ? [['', `and ${rows.length - MOST_LISTED} more`] as Fact] : []),
  ];
  const faults = [
    ...(missing.length > 0 ? [`lacks ${counted(missing.length, 'row')}`] : []),
    ...(unexpected.length > 0 ? [`has ${counted(unexpected.length, 'unexpected row')}`] : []),
  ];
  if (faults.length === 0) return;
  const facts = [...listed('missing', missing), ...listed('unexpected', unexpected)];
  failUnshrunk(scenario, [unmet(`The table "${table.name}" ${faults.join(', and ')}.`, facts)]);
}

function requirePostgres(scenario: Scenario, name: string | undefined): number {
  const stage = ownerOf(scenario, name) as number;
  if (scenario.subject.stages[stage]?.database?.engine !== 'postgres')
    scenario.refuse('SQLite has no connection to hold or cut', 'Use "engine: postgres", or remove the step.');
  return stage;
}

function setOff(scenario: Scenario, name: string | undefined, fault: string): Promise<void> {
  const { stages } = scenario.subject;
  const resource = labelOfDatabase(stages, stages[requirePostgres(scenario, name)] as Stage) as string;
  return scenario.act({ do: 'fault', resource, fault });
}

export const tableSteps: StepDefinition[] = [
  // Cucumber matches a step by its text alone, so one definition serves both keywords.
  Then(
    'the table {string=ledger}{owner} holds:',
    {
      about:
        'In these columns, just these rows, in any order. After Given or When, it puts them there in place of any others.',
      phrases: { owner: OWNER },
      traits: { usesTables: true },
      under: ['| ref | cents |', '| a-1 | 1250  |'],
    },
    (scenario, name: string, owner: string | undefined, argument: Argument) => {
      const table = tableIn(scenario, name, owner, argument);
      const { type } = scenario.text.step ?? {};
      const isClaim = type === 'Outcome' || (type === 'Unknown' && scenario.hasStarted);
      return isClaim ? expectRows(scenario, table) : scenario.act({ do: 'fill', table });
    },
  ),
  Given(
    'the database{owner} holds its answers',
    {
      about: 'Postgres runs no statement of the stage until released, or until the input is closed.',
      phrases: { owner: OWNER },
      traits: { acts: true },
    },
    (scenario, owner: string | undefined) => setOff(scenario, owner, 'held'),
  ),
  When(
    'the database{owner} releases its answers',
    { about: 'Runs what it held, and holds no more.', phrases: { owner: OWNER } },
    (scenario, owner: string | undefined) => setOff(scenario, owner, 'released'),
  ),
  When(
    '{stage} is {connection} its database',
    { phrases: { stage: STAGE, connection: CONNECTION } },
    async (scenario, name: string | undefined, action: 'cut' | 'reconnect') => {
      await scenario.act({ do: action, from: 'database', stage: requirePostgres(scenario, name) });
      if (action === 'cut' && eventsOf(scenario.history, 'cut').at(-1)?.connections === 0)
        scenario.record({ notes: ['When the stage was cut off, it had no connection that could be reset.'] });
    },
  ),
];
