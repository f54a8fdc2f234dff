import { Formatter, type IFormatterOptions } from '@cucumber/cucumber';
import type { Envelope } from '@cucumber/messages';

/** Plays recorded messages to the formats that Cucumber set up before this one, in place of the run that follows. */
export default class ReplayFormat extends Formatter {
  constructor(options: IFormatterOptions) {
    super(options);
    const { eventBroadcaster, parsedArgvOptions } = options;
    for (const envelope of parsedArgvOptions.envelopes as Envelope[])
      eventBroadcaster.emit('envelope', envelope);
    eventBroadcaster.removeAllListeners('envelope');
  }
}
