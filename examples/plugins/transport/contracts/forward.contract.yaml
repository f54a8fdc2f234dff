stage: forward
input: { type: object, required: [id], properties: { id: { type: integer } } }
id: /id
