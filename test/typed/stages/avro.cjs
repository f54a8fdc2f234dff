// Passes parcels on with avsc, in Confluent's framing after a length. FAULT plants a fault.
const { readFileSync } = require('node:fs');
const { Type } = require('avsc');

const { FAULT, REGISTRY } = process.env;
const text = readFileSync(process.env.SCHEMA, 'utf8');
const own = Type.forSchema(JSON.parse(text));
const resolvers = new Map();

async function call(path, body) {
  const response = await fetch(REGISTRY + path, body && { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function read(body) {
  if (body[0] !== 0 && FAULT !== 'ignores-magic') throw new Error('no magic byte');
  const id = body.readUInt32BE(1);
  if (FAULT === 'ignores-id') return own.fromBuffer(body.subarray(5));
  if (!resolvers.has(id))
    resolvers.set(id, Type.forSchema(JSON.parse((await call(`/schemas/ids/${id}`)).schema)));
  return own.fromBuffer(body.subarray(5), own.createResolver(resolvers.get(id)));
}

(async () => {
  const input = readFileSync(0);
  // With auto-registration off, the schema is only looked up.
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE((await call('/subjects/output-value', { schema: text })).id, 1);
  for (let at = 0; at < input.length; ) {
    const body = input.subarray(at + 4, (at += 4 + input.readUInt32BE(at)));
    try {
      const parcel = await read(body);
      if (FAULT === 'or-default') parcel.count ||= 1;
      const answer = FAULT === 'forwards' ? body : Buffer.concat([prefix, own.toBuffer(parcel)]);
      const length = Buffer.alloc(4);
      length.writeUInt32BE(answer.length);
      process.stdout.write(Buffer.concat([length, answer]));
    } catch (error) {
      if (FAULT === 'known-symbols' && error.message.includes('cannot read')) throw error;
      console.error(JSON.stringify({ message: body.toString('base64'), error: error.message }));
    }
  }
})();
