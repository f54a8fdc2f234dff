@law-at-least-once
Feature: at-least-once
  Killed with SIGKILL and restarted, the stage loses nothing, and leaves nothing unacknowledged. The kills come at
  seeded points: while a call is held, just as it is answered, and after an output. On a broker, the stage is also
  watched, and killed if it acknowledges a message before the output is written. A call, and on Kafka an output, is
  held for longer than auto-commit takes. The stage is also cut off from its broker, and may then reconnect or exit;
  one that exits is restarted. A message in the error store is not lost. Repeats are allowed, and counted.

  On Postgres, the stage is also killed while a statement is held, and cut off from the server. A sink is sent its
  messages again after a kill, and must not crash, add a row or change one.

  `redelivery` is how long what a dead copy held may take to be given out again, where that is not the transport's
  default. Unknown on a transport that keeps nothing, and where the stage is always done before the kill. There is
  no cut on Kafka or over TLS.

  On standard input, the restarted stage is sent each message that has had no answer. A restart keeps
  `${run.dir}`, and `setup` is not run again. Each kill takes as long as the real redelivery, so set
  that low in the stage under test. On Kafka there is no need, since stagecheck ends the dead sessions.

  Limits: a container cannot be frozen, so a short gap between its acknowledgement and its output may be
  missed. Over TLS, no output is held up and RabbitMQ's acknowledgements are not seen. A `stateful`
  filter or expand is blamed only if a message gives nothing at all. The report says what could not be
  tried.

  Background:
    Given the stage under test
    And its contract promises "at-least-once"
    And each output comes from one message
    And it is a single stage

  Scenario: A kill or a cut loses nothing
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a kill in the middle of work loses nothing
