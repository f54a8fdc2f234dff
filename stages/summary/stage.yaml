contract: summary
run: node summary.js
