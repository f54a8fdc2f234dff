Feature: Summing up GitHub events
  GitHub's webhook events are large, come in many shapes and have no id. The summary stage adds one line to each.

  Some of the payloads that GitHub publishes break its own schemas. The report names them, and does not blame the stage.

  Background:
    Given the "summary" stage

  Scenario: Every published payload gets a summary, and keeps the rest
    When upstream sends every payload that GitHub publishes
    Then everything that the stage does not write passes through
    And no message is lost
    And one of the summaries is "Codertocat opened in Codertocat/Hello-World"
