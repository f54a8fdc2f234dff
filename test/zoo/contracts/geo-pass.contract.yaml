stage: geo-pass
description: The work of geo, passing on what it cannot handle.
input: visit.schema.yaml
id: /id
when: { required: [ip] }
reads: [/ip]
writes: [/place]
errors: { attempts: 3, invalid: pass, exhausted: pass }
services:
  atlas: { env: ATLAS_URL, response: "visit.schema.yaml#/$defs/place" }
