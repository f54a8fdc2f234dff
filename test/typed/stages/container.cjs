// Reads a container file of parcels and writes them again, with a second container file of their labels.
const { createWriteStream } = require('node:fs');
const { BlockDecoder, BlockEncoder } = require('avsc').streams;

const schemaIn = (file) => JSON.parse(require('node:fs').readFileSync(file, 'utf8'));
const [parcels, labels] = ['parcel.avsc', 'label.avsc'].map(
  (file) => new BlockEncoder(schemaIn(file), { codec: 'deflate' }),
);
parcels.pipe(process.stdout);
labels.pipe(createWriteStream(process.env.LABELS));
process.stdin
  .pipe(new BlockDecoder())
  .on('data', (parcel) => {
    parcels.write(parcel);
    labels.write({ text: `${parcel.count} for ${parcel.id}` });
  })
  .on('end', () => {
    parcels.end();
    labels.end();
  });
