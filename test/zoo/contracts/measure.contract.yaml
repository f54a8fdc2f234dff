stage: measure
description: Counts the characters of a post, and keeps the first twenty as a preview.
input: post.schema.yaml
id: /id
when: { required: [text] }
reads: [/text]
writes: [/stats/chars, /stats/preview]
promises: [ordered]
errors: { original: /message, reason: /error }
