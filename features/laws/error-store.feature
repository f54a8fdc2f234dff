@law-error-store
Feature: error-store
  A bad line never stops the stage or harms the messages around it. Without `errors` in the contract, that is all.

  With `errors`, a line that is not JSON is stored once, with the original and a reason, and a message that breaks
  `input` is either passed on or stored (or dropped, by a filter). `errors.invalid` changes this. With `drop`, a line
  that is not JSON yields nothing, and an invalid message may be dropped. With `pass`, the line comes out as it
  went in. With `exit`, the line makes the stage exit with a failure, and nothing is asked about its neighbours.

  A message with a lone surrogate or a repeated key may be taken or refused, but it too must do no harm. Nor may a bad
  line on a named input.

  Of an aggregate, no window of the valid events may have another result. A message that breaks `input` may be counted
  in a window of its own time, unless it is stored.

  Background:
    Given the stage under test
    And each output comes from one message or one window
    And it is a single stage

  Scenario: Bad lines do no harm
    When upstream sends the contract's examples
    And upstream sends generated messages
    And upstream sends bad lines
    Then bad lines are handled as the contract says
