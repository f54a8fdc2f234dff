contract: ship
run: python3 -m functions_framework --target ship --host 127.0.0.1
input: http
output: http
timeout: 30s
env:
  PORT: ${input.port}
  SINK: ${output.url}
