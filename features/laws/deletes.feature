@law-deletes
Feature: deletes
  To a sink, a tombstone deletes the rows of its key and no others. A message that comes after a tombstone is stored.
  If deleted rows are only marked, leave them out in the query.

  Background:
    Given the stage under test
    And it is a sink that takes tombstones
    And it is a single stage
    And each output comes from one message

  Scenario: A tombstone deletes its own rows
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a tombstone deletes the rows of its key
