Feature: The sales table follows the shop's orders

  Background:
    Given the "orders" pipeline

  Scenario: An order is stored with the campaign of its checkout
    When the "checkouts" input sends:
      | order_id | campaign |
      | 7        | spring   |
    And upstream sends:
      """
      {"op": "c", "after": {"id": 7, "status": "new", "total": 19.99, "placed_at": "2026-03-01T09:30:00Z"}}
      {"op": "c", "after": {"id": 8, "status": "new", "total": 5.00, "placed_at": "2026-03-01T09:31:00Z"}}
      """
    Then the table "sales" holds:
      | id | total | placed_at            | campaign |
      | 7  | 19.99 | 2026-03-01T09:30:00Z | spring   |
      | 8  | 5.00  | 2026-03-01T09:31:00Z |          |

  Scenario: An order is paid, and then erased
    When upstream sends:
      """
      {"op": "c", "after": {"id": 7, "status": "new", "total": 19.99, "placed_at": "2026-03-01T09:30:00Z"}}
      {"op": "u", "after": {"id": 7, "status": "paid", "total": 19.99, "placed_at": "2026-03-01T09:30:00Z"}}
      """
    Then the table "sales" holds:
      | id | status |
      | 7  | paid   |
    When upstream sends a tombstone for the key "7"
    Then the table "sales" holds:
      | id |
