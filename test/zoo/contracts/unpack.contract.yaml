stage: unpack
description: Replaces each record with the fields that it holds as name=value pairs.
input:
  type: object
  required: [pairs]
  properties:
    pairs: { type: string }
output:
  type: object
  required: [fields]
  additionalProperties: false
  properties:
    fields: { type: object, additionalProperties: { type: string } }
writes: [""]
generate: examples
examples: [unpack.ndjson]
errors: { original: /message, reason: /error }
