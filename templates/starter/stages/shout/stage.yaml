contract: shout
run: node shout.mjs
