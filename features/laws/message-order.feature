@law-message-order
Feature: message-order
  What a message yields does not depend on what came before it, nor on the order of arrival. The messages are sent
  in reverse, scattered, repeated and split between processes; up to four messages are sent in every order.

  Background:
    Given the stage under test
    And each output comes from one message
    And it is not stateful

  Scenario: Neighbours make no difference
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then every order of the messages gives the same result
