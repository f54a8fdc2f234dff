contract: forward
run: node forward.mjs
input: spool
output: spool
env:
  FROM: ${input.name}
  TO: ${output.name}
