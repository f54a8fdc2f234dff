@law-graceful-stop
Feature: graceful-stop
  Sent SIGTERM in the middle of work, the stage finishes or hands back all that it took, and exits. After a restart
  nothing is lost, repeated or put in the error store. An expand may repeat the part that it had written of a message
  that it hands back. On standard input, it took each line whose end it read from the pipe.

  The signal comes while a call is held, and after an output, at seeded points. `within` is how long it may take to
  exit; without that, it may take any time while it makes progress. Any exit status will do. On a transport that
  keeps nothing, it must finish one message whose call is held. Unknown where it is always done before the signal.

  Limits: on standard input, this needs Linux and a stage outside a container. With no service, a short
  unsafe moment may be missed.

  Background:
    Given the stage under test
    And its contract promises "graceful-stop"
    And each output comes from one message
    And it is a single stage

  Scenario: SIGTERM loses and repeats nothing
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a stop in the middle of work loses and repeats nothing
