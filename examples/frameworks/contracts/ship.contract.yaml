stage: ship
input: { type: object, required: [id], properties: { id: { type: string, minLength: 1 } } }
id: /id
writes: [/shipped]
headers:
  ce-specversion: "1.0"
  ce-type: shop.order.placed
  ce-source: /shop # text, since the input has no such field
  ce-id: /id
  ce-subject: /id
outputHeaders:
  required: [ce-specversion, ce-id, ce-source, ce-type]
  properties: { ce-type: { const: shop.order.shipped } }
passes: { headers: [ce-subject] }
