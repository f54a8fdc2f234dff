stage: body
description: Welds the body, in 20 ms.
input: car.schema.json
id: /serial
writes: [/body]
examples: [orders.ndjson]
promises: [ordered, streaming]
waive: { int64: serial numbers are small }
