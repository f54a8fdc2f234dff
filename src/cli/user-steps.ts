// Imported before users' step files, in each process that runs scenarios.
import { setDefaultTimeout } from '@cucumber/cucumber';
import '../plugins/user-code.ts';

// A user's step may wait for a stage that has to be built first, and the rig bounds that wait itself.
setDefaultTimeout(120_000);
