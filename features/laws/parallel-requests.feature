@law-parallel-requests
Feature: parallel-requests
  With their answers held, all the independent calls of one message arrive, at one service or several, or as many
  as `bounded-concurrency` allows. A call is independent if it is made just the same under ten other sets of answers.

  A call may wait for one whose answer is a fixed `body`. It may also wait for one whose answer shows in no output or
  request, such as a permission or a token, unless it is made even when that one fails. A call that may change
  something (any method but GET, HEAD and OPTIONS) may wait for the success of any other. The rest are still judged.

  Calls made at start-up, routes with `faults: false`, and calls that every message makes alike are left out. `service`
  names one service or a list.

  If a `GET` must wait for an earlier call for a reason that stagecheck cannot see, mark the earlier
  route `faults: false`.

  Background:
    Given the stage under test
    And its contract promises "parallel-requests"
    And its contract names services

  Scenario: A message's independent calls are made together
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then the independent calls of a message are in flight together
