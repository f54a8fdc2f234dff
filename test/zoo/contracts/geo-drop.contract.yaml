stage: geo-drop
description: The work of geo, dropping what it cannot handle.
input: visit.schema.yaml
id: /id
when: { required: [ip] }
reads: [/ip]
writes: [/place]
errors: { attempts: 2, invalid: drop, exhausted: drop }
services:
  atlas: { env: ATLAS_URL, response: "visit.schema.yaml#/$defs/place" }
