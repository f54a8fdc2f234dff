import { defineFormat, FormatError } from 'stagecheck';

defineFormat({
  name: 'reading',
  binary: true,
  framing: 'uint32',
  encode({ sensor, level }) {
    const bytes = Buffer.alloc(6);
    try {
      bytes.writeUInt16BE(sensor, 0);
      bytes.writeInt32BE(level, 2);
    } catch (error) {
      throw new FormatError(error.message);
    }
    return bytes;
  },
  decode(bytes) {
    if (bytes.length !== 6) throw new FormatError(`it has ${bytes.length} bytes, not 6`);
    return { sensor: bytes.readUInt16BE(0), level: bytes.readInt32BE(2) };
  },
});
