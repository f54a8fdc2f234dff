contract: attribute
run: python3 inner.py
format: avro
registry: true
input: { transport: kafka, keySchema: ../../contracts/key.avsc }
inputs:
  checkouts: { transport: kafka, keySchema: ../../contracts/key.avsc }
output: { transport: kafka, keySchema: ../../contracts/key.avsc }
timeout: 15s
env:
  BROKERS: ${input.host}:${input.port}
  GROUP: ${input.group}
  REGISTRY: ${registry.url}
  ORDERS: ${input.name}
  CHECKOUTS: ${inputs.checkouts.name}
  SALES: ${output.name}
  STATE: ${run.dir}
  PYTHONPATH: ../attribute
