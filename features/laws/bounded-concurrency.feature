@law-bounded-concurrency
Feature: bounded-concurrency
  A service never has more than `calls` calls in flight, and has that many when there is work enough. Its answers
  are held until the bound is reached, three are released one at a time, and the rest follow. A call that the
  stage has abandoned is not in flight. With `errors.attempts` above 1, a call is also failed at the bound, and its next
  try must wait for room.

  `service` names one service or a list. Without it, the bound is for each service on its own. Calls made at start-up,
  and routes with `faults: false`, are not counted. Where a service has `bulk` routes, messages are sent one by one,
  and the law is unknown if its bulk requests never reach the bound.

  On HTTP input, set the transport's `concurrency` above `calls`.

  Background:
    Given the stage under test
    And its contract promises "bounded-concurrency"
    And its contract names services

  Scenario: The bound is reached, and never passed
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then the calls in flight reach their bound and never pass it
