// Imported before users' step files in each process, so that what they print stays out of a document on stdout.
process.stdout.write = process.stderr.write.bind(process.stderr);
