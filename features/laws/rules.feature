@law-rules
Feature: rules
  Each of the contract's `rules` is true of each message inside `when` and what came of it. The numbers and
  strings that a rule spells out are sent, with their neighbours.

  Background:
    Given the stage under test
    And its contract has rules

  Scenario: What the stage computes is right
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then every rule of the contract holds
