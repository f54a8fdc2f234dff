@law-joins
Feature: joins
  A message meets the partner that has its key, and no other. With no partner, it yields nothing in an inner join,
  though it may go to the error store. In a left join it yields its outputs, which fit `output` and the rules.
  A lookup meets the latest partner of its key, and none that a tombstone has deleted.

  Background:
    Given the stage under test
    And its contract has named inputs
    And it is a single stage

  Scenario: Each message meets its own partner
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then the inputs join as the contract says
