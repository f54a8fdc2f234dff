contract: curate
run: node ../../programs/node/curate.js
