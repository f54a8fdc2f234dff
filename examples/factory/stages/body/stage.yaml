contract: body
run: node ../machine.mjs body 20
