pipeline: social
description: Keeps English posts, and enriches them with their links and their authors.
stages: [filter, links, users]
order: any
consumers:
  archive: { required: [id], properties: { resolved: { type: array } } }
