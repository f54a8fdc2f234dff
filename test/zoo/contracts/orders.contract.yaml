stage: orders
description: Works out the total of each item, unless the order is cancelled.
input: order.schema.yaml
id: /id
when: { properties: { status: { not: { const: cancelled } } } }
reads: [/discount, /items/*/quantity, /items/*/price]
writes: [/items/*/total]
examples: [orders.ndjson]
promises: [ordered, idempotent]
errors: { original: /message, reason: /error }
