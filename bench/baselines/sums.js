// The stage in the race of aggregates: sums over tumbling windows, of events that come in order. node sums.js WINDOW_MS
const size = Number(process.argv[2]);
const sums = new Map();
let start = 0;

function flush() {
  const pane = ([key, result]) =>
    `${JSON.stringify({ key, start, end: start + size, result, timing: 'on-time' })}\n`;
  process.stdout.write([...sums].map(pane).join(''));
  sums.clear();
}

let rest = '';
for await (const chunk of process.stdin.setEncoding('utf8')) {
  const lines = (rest + chunk).split('\n');
  rest = lines.pop();
  for (const { key, at, value } of JSON.parse(`[${lines}]`)) {
    if (at >= start + size) flush();
    start = at - (at % size);
    sums.set(key, (sums.get(key) ?? 0) + value);
  }
}
flush();
