// Imported before users' step files under --json, in each process, so that what they print stays out of the document.
process.stdout.write = process.stderr.write.bind(process.stderr);
