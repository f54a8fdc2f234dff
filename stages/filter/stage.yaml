contract: filter
module: filter.ts
