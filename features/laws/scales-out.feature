@law-scales-out
Feature: scales-out
  Copies of the stage on one input lose and repeat nothing: when they start together, when one joins, and when one
  is frozen. Each copy does work while all the others are frozen. When one is killed and restarted, nothing is
  lost, and a message that another copy had in hand is not repeated.

  `copies` says how many run together, by default 2. Unknown where copies cannot share the input, or it has fewer
  partitions than that. It takes 3 × `copies`² different messages that come out.

  Each copy has its number, from 1, in `STAGECHECK_COPY`.

  Background:
    Given the stage under test
    And its contract promises "scales-out"
    And each output comes from one message
    And it is a single stage

  Scenario: Copies share the work
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then copies share the work, and lose and repeat nothing
