type: object
required: [id]
properties:
  id: { type: integer, minimum: 1, maximum: 9223372036854775807 }
  text: { type: string }
  lang: { enum: [en, de, fr, ja, und] }
  score: { type: number }
  pinned: { type: boolean }
  tags: { type: array, items: { type: string } }
  user:
    type: object
    properties:
      name: { type: string }
      verified: { type: boolean }
      settings: { type: object }
  stats:
    type: object
    properties:
      chars: { type: integer, minimum: 0 }
      preview: { type: string, maxLength: 20 }
      likes: { type: integer, minimum: 0, maximum: 1000000 }
