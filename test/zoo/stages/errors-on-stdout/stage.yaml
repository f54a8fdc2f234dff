contract: orders
run: node ../../programs/node/orders.js stores-on-stdout
errors: stdout
