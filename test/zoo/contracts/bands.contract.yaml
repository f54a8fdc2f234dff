stage: bands
description: Names the band of each temperature. Readings are closed objects, and there is no error store.
input: reading.schema.yaml
output: { allOf: [{ $ref: reading.schema.yaml }, { required: [band] }] }
reads: [/celsius]
writes: [/band]
promises: [ordered, idempotent]
