contract: links
module: links.ts
