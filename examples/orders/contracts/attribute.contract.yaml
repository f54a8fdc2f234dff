stage: attribute
description: Gives each order the campaign of its checkout, if the web shop recorded one.
input: { anyOf: [{ $ref: order.avsc }, { type: "null" }] }
inputs:
  checkouts: checkout.avsc
joins:
  checkouts: { on: { /id: /order_id }, lookup: true, type: left }
output: { anyOf: [{ $ref: sale.avsc }, { type: "null" }] }
id: /id
key: /id
outputKey: /id
writes: [/campaign]
rules:
  campaign: "input == null || output.campaign == (has(inputs.checkouts) ? inputs.checkouts.campaign : null)"
errors: { invalid: drop }
promises: [ordered]
