stage: geo-dead-letter
description: The work of geo, in any order, storing what it cannot handle just as it came.
input: visit.schema.yaml
id: /id
when: { required: [ip] }
reads: [/ip]
writes: [/place]
errors: { original: "", attempts: 3 }
services:
  atlas: { env: ATLAS_URL, response: "visit.schema.yaml#/$defs/place" }
