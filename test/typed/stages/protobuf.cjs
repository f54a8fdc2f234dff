// Sets the band of each parcel by appending the field, so that all else keeps its bytes. FAULT plants a fault.
const { readFileSync } = require('node:fs');
const { Reader, Writer, loadSync } = require('protobufjs');

const { FAULT } = process.env;
const Parcel = loadSync('parcel.proto').lookupType('Parcel');

for (const input = Reader.create(readFileSync(0)); input.pos < input.len; ) {
  let body = input.bytes();
  let parcel;
  try {
    parcel = Parcel.toObject(Parcel.decode(body));
  } catch (error) {
    console.error(JSON.stringify({ message: body.toString('base64'), error: error.message }));
    continue;
  }
  if (FAULT === 'known-values' && parcel.size > 1) parcel.size = 0;
  if (FAULT === 'zero-is-absent' && !parcel.discount) delete parcel.discount;
  if (FAULT) body = Parcel.encode(parcel).finish();
  const band = Parcel.encode({ band: parcel.count > 9 ? 'many' : 'few' }).finish();
  process.stdout.write(
    Writer.create()
      .bytes(Buffer.concat([body, band]))
      .finish(),
  );
}
