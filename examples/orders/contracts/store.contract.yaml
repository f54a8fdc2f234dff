stage: store
description: Keeps a table of the latest state of each sale.
input: { anyOf: [{ $ref: sale.avsc }, { type: "null" }] }
id: /id
key: /id
errors: { invalid: drop }
promises: [at-least-once]
