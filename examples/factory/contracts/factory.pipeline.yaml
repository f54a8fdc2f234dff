pipeline: factory
description: Builds a car at three stations, which take 20, 40 and 10 ms.
stages: [body, paint, wheels]
