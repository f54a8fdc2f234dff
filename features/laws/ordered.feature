@law-ordered
Feature: ordered
  Outputs keep the order of their inputs, also when long messages come first and when a service answers later
  calls before earlier ones.

  Where a topic has several partitions, the order is that within each key, and the messages are made to share a few keys.

  Background:
    Given the stage under test
    And its contract promises "ordered"
    And each output comes from one message

  Scenario: No output overtakes another
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then the outputs keep the order of the inputs
