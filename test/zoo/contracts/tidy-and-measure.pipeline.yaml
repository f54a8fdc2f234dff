pipeline: tidy-and-measure
description: Faulty, since tidy changes the text that measure counts.
stages: [tidy, measure]
order: any
