Feature: The social pipeline
  Each stage does one thing and passes on the rest, so teams can take any of them, in any order.

  Scenario: A post is enriched for two consumers
    Given the "social" pipeline
    And the "shortener" service answers:
      """
      {"url": "https://news.example/bridge"}
      """
    And the "directory" service answers:
      """
      {"name": "City Desk", "followers": 1200}
      """
    And the "search" consumer needs:
      """
      {"required": ["id", "text", "resolved"]}
      """
    And the "ranking" consumer needs:
      """
      {"required": ["profile"], "properties": {"profile": {"required": ["followers"]}}}
      """
    When upstream sends:
      | id | text    | lang | /links/0            | /user/handle |
      | 1  | Hello   | en   | https://t.example/a | city_desk    |
      | 2  | Bonjour | fr   | https://t.example/b | le_guichet   |
    Then downstream receives 1 message
    And every consumer gets what it needs
    And the "shortener" service was called 1 time

  Scenario: The stages can run in any order, and any of them can be left out
    Given the "social" pipeline
    When upstream sends the messages in "contracts/posts.ndjson"
    Then every order of the stages gives the same result

  Scenario: A post that one stage gives up on does not reach the next
    Given the stages "links, users"
    And the "shortener" service always fails
    When upstream sends:
      | id | /links/0            | /user/handle |
      | 1  | https://t.example/a | city_desk    |
    Then the error store holds the message
    And the "directory" service was not called
