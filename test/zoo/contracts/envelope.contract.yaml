stage: envelope
description: Wraps each post, and notes when it arrived.
input: post.schema.yaml
output:
  type: object
  required: [key, payload, meta]
  additionalProperties: false
  properties:
    key: { type: integer }
    payload: { type: object }
    meta:
      type: object
      required: [received_at, trace]
      properties:
        received_at: { type: string, format: date-time }
        trace: { type: string, format: uuid }
id: /id
carries: { /key: /id, /payload: "" }
volatile: [/meta/received_at, /meta/trace]
errors: { original: /message, reason: /error }
