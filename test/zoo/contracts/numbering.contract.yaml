stage: numbering
description: Numbers payments, from where a control message says to start.
input:
  type: object
  required: [ref, amount]
  properties:
    ref: { type: string }
    amount: { type: number }
    serial: { type: integer, minimum: 0 }
id: /ref
writes: [/serial]
stateful: true
preamble: numbering-start.ndjson
control:
  type: object
  required: [control]
  properties: { control: { enum: [start, started, finished] } }
errors: { original: /message, reason: /error }
