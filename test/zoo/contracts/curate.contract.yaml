stage: curate
description: Drops some of the posts that state a language. Which ones is its own business.
kind: filter
input: post.schema.yaml
id: /id
when: { required: [lang] }
reads: [/lang]
errors: { original: /message, reason: /error }
