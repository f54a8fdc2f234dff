@law-equivalence
Feature: equivalence
  `stagecheck compare` checks this one. An old and a new implementation get the same messages, the same answers
  from services and the same outages. Their outputs, what they store, and whether they fail must be the same.

  The old one is run twice. Where its two runs differ, only the types of the values are compared, and the report
  lists those places. The reasons in error records, the order of outputs, and logs are not compared.

  Background:
    Given the stage under test

  Scenario: On valid messages
    When upstream sends the contract's examples
    And upstream sends generated messages
    And upstream sends generated messages
    Then it does the same as what it replaces

  Scenario: On bad lines
    When upstream sends the contract's examples
    And upstream sends generated messages
    And upstream sends generated messages
    And upstream sends bad lines
    Then it treats bad lines the same as what it replaces

  Scenario: When a service fails
    Given its contract names services
    When upstream sends the contract's examples
    And upstream sends generated messages
    And upstream sends generated messages
    Then it treats failing calls the same as what it replaces
