@law-fills-gaps
Feature: fills-gaps
  Messages are numbered at `sequence` as they are published, and `service` replays them. When some are lost before one
  that arrives, when those arrive after all, and when the last is lost and only polling can find it, each message comes
  out once, and in order if `ordered` is promised. The stage has its `timeout` to ask, and polling is no progress.
  If `errors.attempts` is above 1, that also holds when the first request for a replay fails.

  `first`, `replay`, `messagesAt`, `latest` and `latestAt` give the shape of the service. The first message is never
  lost. The law is unknown for a batch job, and the promise skips `framing`.

  A stage that starts from the latest number must log that it is `ready` once it has that number. If it
  copies the number anywhere but where `carries` says, list that field as `volatile`.

  Background:
    Given the stage under test
    And its contract promises "fills-gaps"
    And each output comes from one message

  Scenario: Lost messages are found and replayed
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then lost messages are replayed, and each comes out once
