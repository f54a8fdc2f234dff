stage: users
version: 1.0.0
description: Attaches the author's profile to a post, from the user directory.
input: post.schema.json
id: /id
when: { required: [user], properties: { user: { required: [handle] } } }
reads: [/user/handle]
writes: [/profile]
examples: [posts.ndjson]
promises: [ordered, idempotent, streaming]
errors: { original: /message, reason: /error, attempts: 1 }
services:
  directory: { url: "https://directory.example/v1", response: profile.schema.json }
