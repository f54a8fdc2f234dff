stage: geo-token
description: The work of geo, against an atlas that wants a token.
input: visit.schema.yaml
id: /id
when: { required: [ip] }
reads: [/ip]
writes: [/place]
errors: { original: /message, reason: /error, attempts: 3 }
services:
  atlas:
    env: ATLAS_URL
    routes:
      POST /token: { body: { token: let-me-in }, faults: false }
      GET /places/*: { response: "visit.schema.yaml#/$defs/place" }
