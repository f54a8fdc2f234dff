// A stage that costs next to nothing: for each line in, it writes the next line of a file that was made beforehand.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';

const prepared = readFileSync(process.argv[2]);
let end = 0;
for await (const chunk of process.stdin) {
  const start = end;
  for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1))
    end = prepared.indexOf(10, end) + 1;
  if (!process.stdout.write(prepared.subarray(start, end))) await once(process.stdout, 'drain');
}
