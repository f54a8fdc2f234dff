stage: alerts
description: Keeps the log entries that somebody should look at. They have no id.
kind: filter
input: log.schema.yaml
keeps:
  anyOf:
    - properties: { level: { enum: [error, fatal] } }
    - { required: [status], properties: { status: { minimum: 500 } } }
promises: [ordered]
errors: { original: /line }
