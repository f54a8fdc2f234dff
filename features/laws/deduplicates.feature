@law-deduplicates
Feature: deduplicates
  A message that is delivered again adds no output, no error record and no successful call to a service, and costs no
  other message its output. It comes again straight after itself; after `within` − 1 others (default 100); with the
  same `id` and other bytes; while its first call is held; and, if `errors.attempts` is above 1, after a failed try.
  A sink also gets it after a kill and a restart, and must not crash, add a row or change one.

  `service` names the one service whose calls are side effects. With `output: reply`, each delivery may have a reply,
  and only calls count. A repeat has the `id` of an earlier message, or with no id its whole value. The message laws
  let the stage drop repeats.

  Every run sends the same ids, so a stage that remembers them must start each run empty: give it a
  `database`, or put `${run.id}` in its keys. `within` is tried up to 100,000 messages. A contract
  cannot also promise `unique-jobs`.

  Background:
    Given the stage under test
    And its contract promises "deduplicates"
    And each output comes from one message

  Scenario: A repeat changes nothing
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a redelivered message has one outcome and one side effect
