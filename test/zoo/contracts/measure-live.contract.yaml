stage: measure-live
description: The work of measure, with nothing held back.
input: post.schema.yaml
id: /id
when: { required: [text] }
reads: [/text]
writes: [/stats/chars, /stats/preview]
promises: [streaming]
errors: { original: /message, reason: /error }
