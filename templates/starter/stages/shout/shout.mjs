// A stage reads a line of JSON for each message, and writes a line for each result.
function handle(line) {
  if (line.trim() === '') return;
  try {
    const message = JSON.parse(line);
    if (typeof message.text === 'string') message.shouted = message.text.toUpperCase();
    console.log(JSON.stringify(message));
  } catch (error) {
    console.error(JSON.stringify({ message: line, error: error.message }));
  }
}

let rest = '';
for await (const chunk of process.stdin.setEncoding('utf8')) {
  const lines = (rest + chunk).split('\n');
  rest = lines.pop();
  lines.forEach(handle);
}
handle(rest);
