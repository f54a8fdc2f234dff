contract: price
run: python3 -m celery -A tasks worker --queues "$QUEUE" --concurrency 1 --without-mingle
input: rabbitmq
output: rabbitmq
timeout: 30s
env:
  BROKER_URL: ${input.url}
  QUEUE: ${input.name}
