@law-input-order
Feature: input-order
  The result does not depend on which input came first. The same messages are sent with their partners from a named
  input before them, after them and in between. Each time, the stage has taken one input's messages before the next
  are sent. A join with `lookup: true` depends on the order by design, and is left out.

  Background:
    Given the stage under test
    And its contract has named inputs
    And it is a single stage
    And it has a named input that is no lookup

  Scenario: Either input may come first
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then the result is the same whichever input comes first
