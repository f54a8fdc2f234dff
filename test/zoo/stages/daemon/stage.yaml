contract: orders
run: node ../../programs/node/orders.js daemon
ready: taking orders
stop: signal
