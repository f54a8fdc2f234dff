@law-idempotent
Feature: idempotent
  The stage's own output, sent in again, comes out the same, `volatile` aside. Outputs that do not fit `input` are
  left out.

  Background:
    Given the stage under test
    And its contract promises "idempotent"
    And each output comes from one message

  Scenario: A second pass changes nothing
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then its own output, sent in again, comes out the same
