Feature: Resolving short links
  A post's short links say nothing of where they lead. The links stage asks the shortener, and adds the answers.

  Background:
    Given the "links" stage

  Scenario: Each link is resolved, in order
    Given the "shortener" service answers "GET /resolve?url=https://t.example/a" with:
      """
      {"url": "https://news.example/bridge"}
      """
    And the "shortener" service answers "GET /resolve?url=https://t.example/b" with:
      """
      {"url": "https://photos.example/42"}
      """
    When upstream sends:
      """
      {"id": 1874919424000000001, "links": ["https://t.example/a", "https://t.example/b"]}
      """
    Then downstream receives:
      """
      {
        "id": 1874919424000000001,
        "links": ["https://t.example/a", "https://t.example/b"],
        "resolved": ["https://news.example/bridge", "https://photos.example/42"]
      }
      """
    And the error store is empty

  Scenario: A post with no links passes through, with the fields that the stage does not know
    When upstream sends:
      """
      {"id": 9007199254740993, "text": "Hello", "user": {"settings": {}}, "added_next_year": [null]}
      """
    Then downstream receives the messages unchanged
    And the "shortener" service was not called

  Scenario: A short outage costs nothing
    Given the "shortener" service answers:
      """
      {"url": "https://news.example/bridge"}
      """
    And the "shortener" service fails 2 times
    When upstream sends:
      | id | /links/0            |
      | 1  | https://t.example/a |
    Then downstream receives messages with:
      | id | /resolved/0                 |
      | 1  | https://news.example/bridge |
    And the "shortener" service was called 3 times
    And the error store is empty

  Scenario: A link that never resolves ends in the error store
    Given the "shortener" service always fails
    When upstream sends:
      """
      {"id": 1, "links": ["https://t.example/a"]}
      """
    Then downstream receives nothing
    And the "shortener" service was called 3 times
    And the error store holds the message
    And the reason mentions "503"

  Scenario: The stage carries on once the shortener is back
    Given the "shortener" service always fails
    When upstream sends:
      | id | /links/0            |
      | 1  | https://t.example/a |
    Then the error store holds the message
    When the "shortener" service recovers
    And upstream sends:
      | id | /links/0            |
      | 2  | https://t.example/a |
    Then downstream receives messages with:
      | id |
      | 2  |

  Scenario: A post waits for its link, and later posts wait their turn
    Given the "shortener" service holds its answers
    When upstream sends:
      | id | /links/0            |
      | 1  | https://t.example/a |
      | 2  |                     |
    Then the "shortener" service was called 1 time
    When the "shortener" service releases its answers
    Then downstream receives messages with:
      | id |
      | 1  |
      | 2  |

  Scenario: A broken line does not harm its neighbours
    When upstream sends the raw lines:
      """
      {"id": 1}
      {"id": 2, "text": "cut sh
      {"id": 3}
      """
    Then downstream receives:
      | id |
      | 1  |
      | 3  |
    And the error store holds the message

  Scenario: Recorded posts keep all that the stage does not write
    When upstream sends the messages in "contracts/posts.ndjson"
    Then everything that the stage does not write passes through
    And no message is lost
