import { SetupError } from '../../contract/files/setup-error.ts';

/** What `send` throws when a message itself is at fault, as by its size, so that sending it again cannot help. */
export class Unsendable extends Error {}

/** `Unsendable`, once `connect` has said where it happened. The channel may be of no more use afterwards. */
export class SendRefused extends SetupError {}
