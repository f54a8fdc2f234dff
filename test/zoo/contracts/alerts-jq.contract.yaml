stage: alerts-jq
description: The work of alerts, within what jq 1.6 can do.
kind: filter
input: log.schema.yaml
keeps:
  anyOf:
    - properties: { level: { enum: [error, fatal] } }
    - { required: [status], properties: { status: { minimum: 500 } } }
promises: [ordered]
waive:
  int64: jq 1.6 holds every number in a double.
  long-line: jq 1.6 reads raw lines in blocks, and damages a character that spans two.
