@law-conforms
Feature: conforms
  For valid input, every line that comes out is JSON and fits `output`. Blank lines are not messages. Each named
  output fits its own schema. In a pipeline, what passes along each edge also fits the edge's schema and its consumer's input.
  Where the transport has them, an output's headers fit `outputHeaders`, and its key is the field at `outputKey`.

  No string holds half of a surrogate pair, unless one went in. A field of type `integer` is not written as `1071.0`
  or `1e3`, unless the input had such a number; waive `integer-spelling` to allow that.

  An output that only fails to fit because a field was damaged on its way through is told under `passthrough`.

  Background:
    Given the stage under test

  Scenario: Outputs fit the output schema
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then every output fits the contract
