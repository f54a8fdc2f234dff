// The stage under test in the races.
function handle(line) {
  if (line.trim() === '') return;
  try {
    const order = JSON.parse(line);
    order.total = order.items.reduce((sum, item) => sum + item.quantity * item.cents, 0);
    console.log(JSON.stringify(order));
  } catch (error) {
    console.error(error.message);
  }
}

let rest = '';
for await (const chunk of process.stdin.setEncoding('utf8')) {
  const lines = (rest + chunk).split('\n');
  rest = lines.pop();
  lines.forEach(handle);
}
handle(rest);
