contract: rates
run: exec frameworks-python worker.py
input: kafka
output: kafka
errors: kafka
env:
  BROKERS: ${input.host}:${input.port}
  GROUP: ${input.group}
  PARCELS: ${input.name}
  RATED: ${output.name}
  FAILED: ${errors.name}
