let held = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  held = Buffer.concat([held, chunk]);
  while (held.length >= 4 && held.length >= 4 + held.readUInt32BE()) {
    const frame = held.subarray(0, 4 + held.readUInt32BE());
    held = held.subarray(frame.length);
    if (frame.length !== 10) continue;
    frame.writeInt32BE(Math.max(0, frame.readInt32BE(6)), 6);
    process.stdout.write(frame);
  }
}
