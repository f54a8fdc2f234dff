@law-restartable
Feature: restartable
  A batch job that fails part-way and is restarted leaves the output files of a clean run. In a pipeline, the jobs before
  it do not run again. If it promises `deduplicates`, each side effect happens once, but for a call that was in flight.

  It is killed in its input, during a call and as it writes, and meets an outage and a full disk, at points that the
  seed picks. Unless it is promised, it is skipped for a `stateful` job, and for one that does not keep `rerunnable`.

  Limits: a power cut is not simulated, so a missing `fsync` is not seen. The full disk is a `ulimit`
  on every file that the job writes, and is not tried in a container. A job with a broker or HTTP on any
  side is not judged.

  Background:
    Given the stage under test
    And it is a batch job

  Scenario: A restart makes up for a failure
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a restart after a failure gives the result of a clean run
