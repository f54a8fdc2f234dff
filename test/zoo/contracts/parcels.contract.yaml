stage: parcels
description: Makes a message of each parcel of a shipment, with all else that the shipment holds.
kind: expand
input:
  type: object
  required: [id, parcels]
  properties:
    id: { type: integer }
    parcels: { type: array, items: { type: string } }
output: { type: object }
id: /id
reads: [/parcels]
writes: [/parcels, /parcel]
errors: { original: /message, reason: /error }
