type: object
required: [id, status, items]
properties:
  id: { type: string, minLength: 1 }
  status: { enum: [new, paid, shipped, refunded, cancelled] }
  placed_at: { type: string, format: date-time }
  discount: { type: integer, minimum: 0, maximum: 100 }
  note: { type: [string, "null"] }
  customer:
    type: object
    required: [name]
    properties:
      name: { type: string }
      email: { type: string, format: email }
      postcode: { type: string }
      tier: { enum: [basic, silver, gold, staff] }
  items:
    type: array
    items:
      type: object
      required: [sku, quantity, price]
      properties:
        sku: { type: string, pattern: "^[A-Z]{2}-[0-9]{3}$" }
        quantity: { type: integer, minimum: 1, maximum: 999 }
        price: { type: integer, minimum: 0, maximum: 100000 }
        total: { type: integer, minimum: 0 }
