@law-unique-jobs
Feature: unique-jobs
  While the calls of `workers` other jobs (default 8) are held, a job is triggered twice: it has one outcome and one
  side effect. Triggered again after it is done, it is done again. The stage or its broker may do the merging.

  `service` names the one service whose calls are side effects. A job is known by its `id`, or with no id by its whole
  value, and the message laws let the stage drop repeats. With `output: reply`, only calls count. The law is unknown
  where no job calls a service, where the job does not wait, and for a batch job.

  Background:
    Given the stage under test
    And its contract promises "unique-jobs"
    And each output comes from one message

  Scenario: A waiting job is done once, and a finished one again
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a job that is triggered again while it waits is done once
