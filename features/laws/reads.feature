@law-reads
Feature: reads
  Changing what lies outside `reads`, while `when` still holds, does not change what the stage writes, keeps or
  stores. Old values under `writes` count as outside, unless `reads` lists them too.

  A failure is confirmed on two messages, each in a process of its own, so it never stems from an earlier message.

  Background:
    Given the stage under test
    And each output comes from one message
    And it is a single stage
    And its contract limits what it reads

  Scenario: Other fields make no difference
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then the result depends only on what the stage reads
