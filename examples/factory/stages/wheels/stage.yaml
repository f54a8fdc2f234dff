contract: wheels
run: node ../machine.mjs wheels 10
