Feature: Attaching the author's profile
  The users stage looks each author up in the directory, at an https address that is written into its code.

  Background:
    Given the "users" stage
    And the "directory" service answers "GET /users/city_desk" with:
      """
      {"name": "City Desk", "followers": 1200}
      """

  Scenario: The profile is added
    When upstream sends:
      | id | /user/handle |
      | 1  | city_desk    |
    Then downstream receives:
      | id | /user/handle | /profile/name | /profile/followers |
      | 1  | city_desk    | City Desk     | 1200               |

  Scenario: An author is looked up once
    When upstream sends:
      | id | /user/handle |
      | 1  | city_desk    |
      | 2  | city_desk    |
    Then downstream receives 2 messages
    And the "directory" service was called 1 time

  Scenario: A post by an unknown author goes to the error store
    Given the "directory" service answers "GET /users/nobody" with status 404
    When upstream sends:
      | id | /user/handle |
      | 1  | nobody       |
    Then downstream receives nothing
    And the error store holds the message
    And the reason mentions "404"
