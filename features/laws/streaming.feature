@law-streaming
Feature: streaming
  The output for one short message arrives with nothing more sent, and with the input still open.

  Background:
    Given the stage under test
    And its contract promises "streaming"
    And each output comes from one message

  Scenario: Nothing is held back
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then each message is answered while the input is still open
