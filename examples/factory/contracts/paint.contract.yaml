stage: paint
description: Paints the car, in 40 ms.
input: car.schema.json
id: /serial
writes: [/paint]
examples: [orders.ndjson]
promises: [ordered, streaming]
waive: { int64: serial numbers are small }
