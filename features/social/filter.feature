Feature: Keeping English posts
  Readers downstream only take English. A post that names no language gets the benefit of the doubt.

  Background:
    Given the "filter" stage

  Scenario: Posts in other languages are dropped
    When upstream sends:
      | id | text    | lang |
      | 1  | Hello   | en   |
      | 2  | Bonjour | fr   |
      | 3  | 42      |      |
    Then downstream receives:
      | id | text  | lang |
      | 1  | Hello | en   |
      | 3  | 42    |      |
    And the error store is empty

  Scenario: A post that is kept is not touched
    When upstream sends:
      """
      {"id": 9223372036854775807, "lang": "en", "user": {"settings": {}}, "score": 0.30000000000000004}
      """
    Then downstream receives the messages unchanged

  Scenario: Each post is passed on as it arrives
    When upstream sends:
      | id | lang |
      | 1  | en   |
    Then downstream receives 1 message
    When upstream sends:
      | id | lang |
      | 2  | de   |
    Then downstream receives nothing

  Scenario: Bytes that are not text go to the error store
    When upstream sends the bytes "caf\xe9\n"
    Then downstream receives nothing
    And the error store holds the message
