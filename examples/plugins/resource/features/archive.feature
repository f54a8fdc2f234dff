Feature: The archive

  Scenario: Only an order that was filed is passed on
    Given the "file-order" stage
    And the "archive" resource is "gone"
    When upstream sends:
      """
      {"id": 1}
      """
    Then the error store holds 1 record
    When the "archive" resource is "back"
    And upstream sends:
      """
      {"id": 2}
      """
    Then the archive holds only "2"
