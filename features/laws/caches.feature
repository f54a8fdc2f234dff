@law-caches
Feature: caches
  A look-up reaches its service once, when another message needs it later and when two need it at the same time.
  Each message gets the result that it gets alone. After a look-up has failed for good, the next message that needs
  it asks again.

  A look-up is a request, or one key of a request to a `bulk` route. `service` names one service or a list.
  `coalesces: false` allows a repeat while the first call is still in flight. Results are not compared for a
  `stateful` stage, and failures are not tried where `errors.exhausted` is `exit`.

  Limits: expiry and eviction are not tried. Requests that carry a random id never repeat, so the law is
  then unknown.

  Background:
    Given the stage under test
    And its contract promises "caches"
    And its contract names services

  Scenario: What was asked once is not asked again
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a repeated look-up reaches its service once
