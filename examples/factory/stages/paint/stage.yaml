contract: paint
run: node ../machine.mjs paint 40
