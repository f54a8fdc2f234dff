stage: orders-waived
description: The work of orders, by an old stage whose flaws are known and put up with.
input: order.schema.yaml
id: /id
when: { properties: { status: { not: { const: cancelled } } } }
reads: [/discount, /items/*/quantity, /items/*/price]
writes: [/items/*/total]
waive:
  error-store: Upstream only ever writes whole orders.
  int64: No number in an order is that large.
  no-final-newline: Upstream ends every line.
  passthrough /placed_at: Consumers are used to UTC.
