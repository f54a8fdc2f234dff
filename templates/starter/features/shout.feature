Feature: Shouting

  Background:
    Given the "shout" stage

  Scenario: The text is copied in upper case
    When upstream sends:
      """
      {"id": "a1", "text": "hello"}
      """
    Then downstream receives:
      """
      {"id": "a1", "text": "hello", "shouted": "HELLO"}
      """

  Scenario: A message with no text passes through
    When upstream sends:
      | id | /user/name |
      | a2 | Ada        |
    Then downstream receives the messages unchanged

  Scenario: A broken line goes to the error store
    When upstream sends the raw line:
      """
      {"id": "a3", "text": "cut sh
      """
    Then downstream receives nothing
    And the error store holds the message
