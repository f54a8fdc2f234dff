@law-no-duplicates
Feature: no-duplicates
  No message yields more than it should: one output for a `map` or a `filter`, and for an `expand` what it yields
  when it is sent alone. Nothing comes out that belongs to no message, `control` messages aside.

  Background:
    Given the stage under test
    And each output comes from one message

  Scenario: No message comes out too often
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then no message is duplicated
