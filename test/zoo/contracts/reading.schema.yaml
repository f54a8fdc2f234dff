type: object
required: [sensor, celsius]
additionalProperties: false
properties:
  sensor: { type: string, pattern: "^[a-z]{3}-[0-9]{1,4}$" }
  celsius: { type: number, minimum: -90, maximum: 60 }
  calibrated: { type: boolean }
  samples: { type: array, maxItems: 8, items: { type: integer, minimum: 0, maximum: 4095 } }
  band: { enum: [frost, mild, hot] }
