stage: geo
description: Asks the atlas where each visit came from.
input: visit.schema.yaml
id: /id
when: { required: [ip] }
reads: [/ip]
writes: [/place]
promises: [ordered]
errors: { original: /message, reason: /error, attempts: 3 }
services:
  atlas: { env: ATLAS_URL, response: "visit.schema.yaml#/$defs/place" }
