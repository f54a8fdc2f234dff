stage: detect
description: Guesses the language of a post from its text.
input: post.schema.yaml
id: /id
when: { required: [text] }
reads: [/text]
writes: [/lang]
errors: { original: /message, reason: /error }
