@law-atomic-output
Feature: atomic-output
  After a batch job has failed part-way, each of its output files is absent, or the old one, or whole. After the
  restart, no temporary file is left beside them.

  It applies to the jobs that promise it. They are made to fail as for `restartable`, and again over an old output.

  Temporary files are looked for only in the folder of the output.

  Background:
    Given the stage under test
    And it is a batch job

  Scenario: An output is whole or is not there
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a failure leaves no half-written output
