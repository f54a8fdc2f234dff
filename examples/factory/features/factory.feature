Feature: A car factory
  The stations take 20, 40 and 10 ms for a car.

  Background:
    Given the "factory" pipeline

  Scenario: In sequence, a car takes the sum of the stations: one every 70 ms
    Given the load goes through one message at a time
    When upstream sends as fast as it can for 2 seconds
    Then the throughput is at least 12 messages a second
    And 50% of the messages come out within 85 ms

  Scenario: As a pipeline, the slowest station sets the pace: one every 40 ms
    When upstream sends as fast as it can for 2 seconds
    Then the throughput is at least 23 messages a second

  Scenario: With 2, 4 and 1 machines, no station is the slowest: one every 10 ms
    Given the load is shared by 2 copies of "body"
    And the load is shared by 4 copies of "paint"
    When upstream sends as fast as it can for 2 seconds
    Then the throughput is at least 92 messages a second

  Scenario: Those machines keep up with 90 orders a second
    Given the load is shared by 2 copies of "body"
    And the load is shared by 4 copies of "paint"
    When upstream sends 90 messages a second for 2 seconds
    Then 90% of the messages come out within 150 ms
    And the backlog stays under 30 messages
    And the memory stays under 600 MB
