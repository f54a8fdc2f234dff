stage: price
input: # Celery's [args, kwargs, embed]
  type: array
  minItems: 3
  items: false
  prefixItems:
    - const: []
    - type: object
      required: [order, cents, quantity]
      properties:
        order: { type: string, format: uuid }
        cents: { type: integer, minimum: 1, maximum: 1000 }
        quantity: { type: integer, minimum: 1, maximum: 1000 }
      additionalProperties: false
    - const: {}
output: { required: [status, result], properties: { status: { const: SUCCESS } } }
id: /1/order
carries: { /task_id: /1/order }
headers: { task: billing.price, id: /1/order }
properties: # the rpc:// result backend answers where reply_to says
  content_type: application/json
  correlation_id: /1/order
  reply_to: ${output.name}
passes: { properties: [correlation_id] }
volatile: [/date_done]
rules:
  total: output.result.total == input[1].cents * input[1].quantity
waive:
  error-store: Celery 5.7 itself exits on a body such as null, and only its own clients write to the queue.
