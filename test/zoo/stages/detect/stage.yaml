contract: detect
run: node ../../programs/node/detect.js
