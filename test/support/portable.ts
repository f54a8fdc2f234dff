// Imported first, this makes a test file and its commands use ps and lsof in place of /proc, as on macOS.
process.env.STAGECHECK_PLATFORM ??= 'portable';
