stage: unwrap
description: Turns Debezium's change events into plain orders. A deletion is passed on as its tombstone.
kind: filter
input: { anyOf: [{ $ref: change.avsc }, { type: "null" }] }
output: { anyOf: [{ $ref: order.avsc }, { type: "null" }] }
keeps: { properties: { after: { type: object } } }
id: /after/id
key: /after/id
outputKey: /id
carries: { "": /after }
errors: { invalid: drop }
promises: [ordered, at-least-once]
