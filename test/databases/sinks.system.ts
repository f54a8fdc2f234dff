import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stagecheck } from '../support/cli.ts';
import { ledgerProject, NEEDS_POSTGRES, SINK } from './projects.ts';

test(
  'Postgres tables are filled and compared exactly, and the connection is held and cut',
  NEEDS_POSTGRES,
  async () => {
    const cwd = ledgerProject(
      { sink: SINK },
      {
        'features/tables.feature': `Feature: tables
      Background:
        Given the "sink" stage
        And the table "kinds" holds:
          | n                     | j                       | at                        | ok   | raw    | t    | list  |
          | 123456789012345678.90 | {"a": 9007199254740993} | 2024-01-02T04:04:05+01:00 | true | \\x00ff | it's | [1,2] |
          |                       |                         |                           |      |        | ""   |       |
      Scenario: held and cut
        Given the database holds its answers
        When upstream sends:
          | ref | cents |
          | a   | 100   |
        Then the table "ledger" holds:
          | ref |
        When the stage is cut off from its database
        And the database releases its answers
        And the stage is reconnected to its database
        Then the table "ledger" holds:
          | ref | cents |
          | a   | 100   |
        And the table "kinds" holds:
          | n                    | j                      | at                  | ok   | raw    | t    | list  |
          | NULL                 | NULL                   | NULL                | NULL | NULL   | ""   | NULL  |
          | 123456789012345678.9 | {"a":9007199254740993} | 2024-01-02 03:04:05 | t    | \\x00FF | it's | {1,2} |
      Scenario: fresh, and exact
        When upstream closes
        Then the table "ledger" holds:
          | ref |
        And the table "kinds" holds:
          | n                      |
          | 123456789012345678.901 |
          |                        |`,
      },
    );
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 1, output);
    assert.match(output, /✓ held and cut/);
    assert.match(
      output,
      /"kinds" lacks 1 row, and has 1 unexpected row\.\s+missing +\{"n":123456789012345678\.901\}/,
    );
  },
);
