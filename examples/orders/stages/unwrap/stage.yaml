contract: unwrap
run: python3 unwrap.py
format: avro
registry: true
input: { transport: kafka, keySchema: ../../contracts/key.avsc }
output: { transport: kafka, keySchema: ../../contracts/key.avsc }
env:
  BROKERS: ${input.host}:${input.port}
  GROUP: ${input.group}
  REGISTRY: ${registry.url}
  CHANGES: ${input.name}
  ORDERS: ${output.name}
