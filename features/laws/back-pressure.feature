@law-back-pressure
Feature: back-pressure
  With its consumer stalled, the stage stops taking input once it holds `messages`. When the consumer resumes,
  nothing has been lost.

  It is sent copies of one message, padded to at most 48 KB where the contract allows. The bound leaves out what
  the transports may hold: 512 KB for a pipe, and 3,000 messages and 10 MB for ZeroMQ. A refusal over HTTP is not
  taking. It is unknown where the output does not push back (a broker, a file, pub/sub, a reply), and where the
  input does not tell what was taken (Kafka, a file, pub/sub).

  Limits: a stage that passes its bound by less than those buffers is not caught. It counts as stopped
  after 1.5 s of silence, or three times its longest pause so far. Only the main output is stalled.

  Background:
    Given the stage under test
    And its contract promises "back-pressure"
    And each output comes from one message
    And it is a single stage

  Scenario: A stalled consumer slows the source
    When upstream sends the contract's examples
    And upstream sends generated messages
    Then a stalled consumer stops the stage within its bound
