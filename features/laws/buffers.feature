@law-buffers
Feature: buffers
  With its consumer stalled, the stage takes a whole burst of `messages`, and its processes hold at most
  `megabytes` of memory meanwhile. When the consumer resumes, nothing has been lost. Each named output is stalled
  in turn too, and the others must meanwhile deliver nine tenths of what they do with none stalled.

  Each message is padded to `messageBytes` where the contract allows: by default so that the burst is 8 MB, and to
  at most 48 KB. Without `megabytes`, memory is reported and not judged. It is unknown where `back-pressure` is,
  and where the transports alone could hold the burst. On Kafka, a stage that commits the whole burst has taken it.

  Background:
    Given the stage under test
    And its contract promises "buffers"
    And each output comes from one message
    And it is a single stage

  Scenario: A burst waits in the stage
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a burst is absorbed while the consumer is stalled
