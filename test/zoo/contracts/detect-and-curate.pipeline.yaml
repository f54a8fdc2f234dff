pipeline: detect-and-curate
description: Faulty, since detect changes the language that curate goes by, with a bystander between them.
stages: [detect, measure, curate]
order: any
