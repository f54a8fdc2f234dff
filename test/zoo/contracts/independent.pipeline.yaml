pipeline: independent
description: Sound, since no stage writes what another reads.
stages: [curate, measure]
order: any
