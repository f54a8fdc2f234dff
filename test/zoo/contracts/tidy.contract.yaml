stage: tidy
description: Makes the text of a post safe to show, and lists each of its tags once.
input: post.schema.yaml
id: /id
reads: [/text, /tags]
writes: [/text, /tags]
promises: [idempotent]
errors: { original: /message, reason: /error }
