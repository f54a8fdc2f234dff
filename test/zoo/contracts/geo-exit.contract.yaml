stage: geo-exit
description: The work of geo, stopping at what it cannot handle.
input: visit.schema.yaml
id: /id
when: { required: [ip] }
reads: [/ip]
writes: [/place]
errors: { attempts: 3, invalid: exit, exhausted: exit }
services:
  atlas: { env: ATLAS_URL, response: "visit.schema.yaml#/$defs/place" }
