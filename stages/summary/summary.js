import { isUtf8 } from 'node:buffer';

function summaryOf({ sender, action, repository }) {
  const words = [sender?.login ?? 'someone', action ?? 'acted'];
  if (repository?.full_name) words.push('in', repository.full_name);
  return words.join(' ').replace(/\s+/g, ' ');
}

/** Adds to the text of the event. Parsing and writing it back would round any id past 2^53. */
function withSummary(line) {
  const event = JSON.parse(line);
  if (typeof event !== 'object' || event === null || Array.isArray(event)) throw new Error('not an event');
  if (Object.hasOwn(event, 'summary')) return line;
  const comma = Object.keys(event).length > 0 ? ',' : '';
  return `${line.trimEnd().slice(0, -1)}${comma}"summary":${JSON.stringify(summaryOf(event))}}`;
}

/** Splits bytes, since readline would hide text that is not UTF-8. */
async function* lines() {
  let rest = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf('\n'); end >= 0; end = rest.indexOf('\n')) {
      yield rest.subarray(0, end);
      rest = rest.subarray(end + 1);
    }
  }
  yield rest;
}

for await (const bytes of lines()) {
  const line = bytes.toString();
  if (/^[ \t\r]*$/.test(line)) continue;
  try {
    if (!isUtf8(bytes)) throw new Error('not UTF-8');
    console.log(withSummary(line));
  } catch (error) {
    console.error(JSON.stringify({ message: line, error: error.message }));
  }
}
