@law-deterministic
Feature: deterministic
  Two identical runs agree, `volatile` aside. The order of outputs does not count.

  The report gives the `volatile` line to add. No other law is blamed for what varies between identical runs.

  Background:
    Given the stage under test

  Scenario: Two identical runs agree
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a second run gives the same result
