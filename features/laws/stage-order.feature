@law-stage-order
Feature: stage-order
  In a pipeline with `order: any`, every order of every subset of its stages gives the same outputs.

  Each subset is built from those one stage smaller, and must come out the same whichever stage came last. That
  takes n·2ⁿ⁻¹ applications of a stage and not n·n!. A few whole orders also run over real pipes, where every failure
  is confirmed. Past ten stages, every pair is checked and whole orders are sampled, and the report says so.

  When it is broken, the report says of every pair whether it commutes: whether the two stages, on their own, give the
  same outputs in both orders. A pair is left unjudged if nothing comes out of it, or if outputs come and go at random.
  In a pipeline whose order is fixed, steps state that a pair commutes or does not, as in `examples/images`.

  `do not commute` needs a difference that is the same in five fresh processes, so a stage that answers
  at random passes it at most once in 1,024 times.

  Background:
    Given the stage under test
    And its stages may run in any order

  Scenario: The order of the stages makes no difference
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then every order of the stages gives the same result
