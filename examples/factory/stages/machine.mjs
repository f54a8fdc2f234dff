// One machine, which works on one car at a time: node machine.mjs PART MILLISECONDS
import { createInterface } from 'node:readline';

const [part, ms] = [process.argv[2], Number(process.argv[3])];
const queue = [];
let freeAt = 0;

createInterface({ input: process.stdin }).on('line', (line) => {
  if (line.trim() === '') return;
  const car = { ...JSON.parse(line), [part]: true };
  // It keeps its own timetable, so that a late timer does not slow the cars behind.
  freeAt = Math.max(freeAt, performance.now()) + ms;
  queue.push({ car, readyAt: freeAt });
  if (queue.length === 1) work();
});

function work() {
  while (queue.length > 0 && queue[0].readyAt <= performance.now())
    console.log(JSON.stringify(queue.shift().car));
  if (queue.length > 0) setTimeout(work, queue[0].readyAt - performance.now());
}
