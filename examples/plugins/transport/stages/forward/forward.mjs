import { readdirSync, renameSync } from 'node:fs';

const { FROM, TO } = process.env;
setInterval(() => {
  for (const name of readdirSync(FROM).sort())
    if (name.endsWith('.msg')) renameSync(`${FROM}/${name}`, `${TO}/${name}`);
}, 5);
