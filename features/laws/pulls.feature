@law-pulls
Feature: pulls
  With its work held, the stage has no more than `capacity` messages from its queue in hand, prefetched ones
  included, so that another worker could have the rest. When it is let go, nothing has been lost.

  The services that it calls hold their answers, and then let the first messages finish, so that it also fetches
  from a full queue. If it calls none, its consumer stalls, and what the output may hold is allowed for as in
  `back-pressure`. It is unknown where neither can be done, and where the input is not a queue on a broker that
  tells what was taken (Kafka does not).

  Background:
    Given the stage under test
    And its contract promises "pulls"
    And each output comes from one message
    And it is a single stage

  Scenario: The rest stays on the queue
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then the stage takes only what it has capacity for
