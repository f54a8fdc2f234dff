stage: shout
description: Adds an upper-case copy of a message's text.
input: message.schema.json
id: /id
when: { required: [text] } # the messages that it has work for; others come out whole
reads: [/text] # all that its result depends on
writes: [/shouted] # all that it may add, change or remove
examples: [messages.ndjson]
promises: [ordered, idempotent, streaming]
errors: { original: /message, reason: /error }
waive:
  int64: JSON.parse rounds integers past 2^53. Remove this waiver to see stagecheck find that.
