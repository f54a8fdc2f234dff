stage: clamp
input:
  type: object
  required: [sensor, level]
  properties:
    sensor: { type: integer, minimum: 0, maximum: 65535 }
    level: { type: integer, minimum: -1000000, maximum: 1000000 }
id: /sensor
writes: [/level]
