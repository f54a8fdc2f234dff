stage: order-lines
description: Makes a message of each item of an order.
kind: expand
input: order.schema.yaml
output:
  type: object
  required: [order_id, status, position, sku]
  additionalProperties: false
  properties:
    order_id: { type: string }
    status: { type: string }
    position: { type: integer, minimum: 0 }
    sku: { type: string }
id: /id
carries: { /order_id: /id, /status: /status }
promises: [ordered]
errors: { original: /message, reason: /error }
