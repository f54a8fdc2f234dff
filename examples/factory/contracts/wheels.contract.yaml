stage: wheels
description: Fits the wheels, in 10 ms.
input: car.schema.json
id: /serial
writes: [/wheels]
examples: [orders.ndjson]
promises: [ordered, streaming]
waive: { int64: serial numbers are small }
