type: object
required: [id, page]
properties:
  id: { type: string, format: uuid }
  page: { type: string, format: uri }
  ip: { type: string, format: ipv4 }
  place: { $ref: "#/$defs/place" }
$defs:
  place:
    type: object
    required: [country, city]
    additionalProperties: false
    properties:
      country: { type: string, pattern: "^[A-Z]{2}$" }
      city: { type: string, maxLength: 40 }
