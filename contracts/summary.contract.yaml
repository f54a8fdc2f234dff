stage: summary
version: 1.0.0
description: Adds a one-line summary to a GitHub webhook event.
input: ../node_modules/@octokit/webhooks-schemas/schema.json
# GitHub's schemas allow no further fields, so the output has a schema of its own. The law passthrough covers the rest.
output:
  type: object
  required: [summary]
  properties:
    summary: { description: "Who did what, and where.", type: string, pattern: "^[^\\r\\n]+$" }
when: { not: { required: [summary] } }
reads: [/action, /sender/login, /repository/full_name]
writes: [/summary]
examples: [github-events.ndjson]
generate: examples
promises: [ordered, streaming]
errors: { original: /message, reason: /error }
