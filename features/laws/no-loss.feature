@law-no-loss
Feature: no-loss
  With healthy services, each valid message has the outcome that `kind` and `keeps` allow, and none goes to the
  error store. When the input ends, the stage exits with status 0.

  A `map` owes one output for each message. A `filter` with `keeps` owes exactly the messages that fit it; without
  `keeps` it may drop any message that it has work for, as may an `expand`; a message outside `when` is always
  owed. A crash or a hang on a valid message
  breaks this law. With `stop: signal`, the stage must obey SIGTERM instead of exiting by itself.

  Background:
    Given the stage under test

  Scenario: Each valid message has its outcome
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then no message is lost
