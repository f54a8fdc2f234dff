@law-fits
Feature: fits
  In a pipeline, all that a stage may give is allowed by the next stage's `input`, and all that comes out at the end
  by the schema of each of the pipeline's `consumers`. With `order: any`, any stage may follow any other. In a graph, each
  edge is held to its own schema too, and to that of its sink. The key and the headers that a stage needs must be
  promised by the one before it, under `outputKey`, `outputHeaders` or `passes`.

  Nothing is run: this is proved from the contracts, and a misfit comes with a message that shows it. What lies outside
  a stage's `writes` is known to pass through. Where one stage writes what another reads, the report says so.

  One assumption is made, and listed in the report: nobody sends an optional field that the receiver describes and the
  sender's schema merely lacks. It is not made for a field that `writes` names, nor beneath a written place whose
  contents the writer's schema leaves undescribed: anything may be there.

  Background:
    Given the stage under test

  Scenario: Each output fits what comes next
    Then the contracts fit together
