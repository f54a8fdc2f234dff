@law-passthrough
Feature: passthrough
  All that lies outside `writes` comes out as it went in, unknown fields at any depth included. A message outside
  `when` comes out whole. Each pointer in `carries` holds the value of its source.

  Sameness is by JSON value: key order, white space and escapes never matter. An integer keeps every digit. Any other
  number keeps its value as a double, or every digit with `numbers: exact`. `volatile` fields are not compared.

  From JSON to JSON, an integer below 2^53 does not come out as `1071.0` or `1e3`, unless a schema gives its field
  the type `number`. Waive `integer-spelling` to allow that.

  Background:
    Given the stage under test
    And each output comes from one message

  Scenario: What the stage does not write is left alone
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then everything that the stage does not write passes through
