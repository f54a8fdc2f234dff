stage: filter
version: 1.0.0
description: Drops posts that are known not to be in English.
kind: filter
input: post.schema.json
id: /id
keeps: { properties: { lang: { const: en } } }
reads: [/lang]
examples: [posts.ndjson]
promises: [ordered, idempotent, streaming]
errors: { original: /message, reason: /error }
