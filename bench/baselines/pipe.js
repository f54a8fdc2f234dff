// A bare pipe: writes the messages of a file to `cat` over and over, and counts the lines that come back.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';

const [file, count] = [process.argv[2], Number(process.argv[3])];
const lines = readFileSync(file, 'utf8')
  .split(/(?<=\n)/)
  .map((line) => Buffer.from(line));
const cat = spawn('cat', { stdio: ['pipe', 'pipe', 'inherit'] });

let received = 0;
cat.stdout.on('data', (chunk) => {
  for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) received++;
});
for (let sent = 0; sent < count; sent++) {
  if (!cat.stdin.write(lines[sent % lines.length])) await once(cat.stdin, 'drain');
}
cat.stdin.end();
await once(cat, 'close');
process.exitCode = received === count ? 0 : 1;
