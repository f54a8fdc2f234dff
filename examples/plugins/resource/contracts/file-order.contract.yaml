stage: file-order
input:
  type: object
  required: [id]
  properties:
    id: { type: integer, minimum: 0, maximum: 1000000 }
id: /id
errors: { original: /original, reason: /reason }
