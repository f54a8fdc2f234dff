stage: links
version: 1.2.0
description: Resolves each short link in a post, by asking the shortener where it leads.
input: post.schema.json
id: /id
when: { required: [links] }
reads: [/links]
writes: [/resolved]
examples: [posts.ndjson]
promises: [ordered, idempotent, streaming]
errors: { original: /message, reason: /error, attempts: 3 }
services:
  shortener: { env: SHORTENER_URL, response: link.schema.json }
