@law-message-order
Feature: message-order
  What a message yields does not depend on what came before it, nor on the order of arrival. The messages are sent
  in reverse, scattered, repeated and split between processes; up to four messages are sent in every order. Five examples
  must also yield the same sent singly as in a batch: the four that are most unlike each other, and one that the seed picks.

  For an aggregate, any order of arrival within the lateness gives each window the same final result. Its events are
  those of `windows`: reversed, held up as long as they may be, and held up by lot.

  Background:
    Given the stage under test
    And each output comes from one message or one window
    And it is not stateful

  Scenario: Neighbours make no difference
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then every order of the messages gives the same result
