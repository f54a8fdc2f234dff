type: object
required: [level, message]
properties:
  level: { enum: [debug, info, warn, error, fatal] }
  message: { type: string }
  status: { type: integer, minimum: 100, maximum: 599 }
  env: { enum: [production, staging, test] }
  host: { type: string, format: hostname }
  context: { type: object }
