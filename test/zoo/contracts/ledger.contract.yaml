stage: ledger
description: Marks each payment as a credit or a debit, and keeps every digit. It takes lines of up to 4 KB.
input:
  type: object
  required: [ref, amount]
  properties:
    ref: { type: string }
    amount: { type: number }
    side: { enum: [credit, debit] }
id: /ref
writes: [/side]
numbers: exact
maxBytes: 4096
errors: { original: /message, reason: /error }
