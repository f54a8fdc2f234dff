contract: store
run: python3 undeleting.py
format: avro
registry: true
input: { transport: kafka, keySchema: ../../contracts/key.avsc }
database: { engine: postgres, schema: ../store/schema.sql }
output: { transport: query, sql: "select * from sales" }
timeout: 15s
env:
  BROKERS: ${input.host}:${input.port}
  GROUP: ${input.group}
  REGISTRY: ${registry.url}
  SALES: ${input.name}
  DATABASE: ${database.url}
  PYTHONPATH: ../store
