stage: rates
input:
  type: object
  required: [parcel, zone, grams]
  properties:
    parcel: { type: string, format: uuid }
    zone: { type: string, pattern: "^z[0-9]{1,3}$" }
    grams: { type: integer, minimum: 1, maximum: 30000 }
output:
  type: object
  required: [parcel, zone, grams, carrier]
  properties:
    carrier: { type: string }
id: /parcel
writes: [/carrier]
errors: { original: /message, reason: /error }
services:
  zones:
    env: ZONES_URL
    response:
      type: object
      required: [carrier]
      properties:
        carrier: { enum: [post, courier] }
promises: [ordered, at-least-once, graceful-stop]
