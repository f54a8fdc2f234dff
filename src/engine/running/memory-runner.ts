import { SetupError } from '../../contract/files/setup-error.ts';
import type { Subject } from '../../contract/subject.ts';
import { LineSplitter } from '../../core/json/lines.ts';
import { fromNative, toNative } from '../../core/json/native.ts';
import { type Message, messageFromBytes, messageFromValue } from '../../core/message.ts';
import { badEnding, type Event, type History, messagesOf } from '../../core/script/history.ts';
import type { Action, Script } from '../../core/script/script.ts';
import { Runner } from './runner.ts';
import { withPartners } from './with-partners.ts';

/** Stands in for one process: returns the outputs of each message in turn. Throwing is a crash. `input` names a named input. */
// biome-ignore lint/suspicious/noExplicitAny: a test's stage reads its own messages freely.
export type StageFunction = (message: any, input?: string) => unknown[];

/** Performs scripts on a function, so that a law can be tested with no process. Lines that are not JSON are dropped. */
export class MemoryRunner extends Runner {
  constructor(
    subject: Subject,
    seed: number,
    private readonly start: () => StageFunction,
  ) {
    super(subject, seed);
  }

  override async runEarly(script: Script): Promise<History | undefined> {
    const history = await this.run(script).catch(() => undefined);
    return history && !badEnding(history) ? history : undefined;
  }

  override async run(script: Script): Promise<History> {
    const history: History = { events: [], log: [], caveats: [] };
    const [stage, lines] = [this.start(), new LineSplitter()];
    let hasEnded = false;
    const end = (event: Event): void => {
      if (!hasEnded) history.events.push(event);
      hasEnded = true;
    };
    const exit = (code: number): void =>
      end({ type: 'exited', stage: 0, copy: 1, code, signal: null, asked: false });
    const take = (message: Message): void => {
      const { input } = message;
      history.events.push(
        input === undefined ? { type: 'sent', stage: 0, message } : { type: 'supplied', input, message },
      );
      if (hasEnded || message.value === undefined) return;
      try {
        for (const output of stage(toNative(message.value), input))
          history.events.push({ type: 'received', stage: 0, message: messageFromValue(fromNative(output)) });
      } catch (error) {
        history.log.push(String(error));
        exit(1);
      }
    };
    const takeLines = (some: Buffer[]): void => {
      for (const line of some) if (line.toString().trim()) take(messageFromBytes(line));
    };
    const isUnmet = ({ until, atMostMs }: Extract<Action, { do: 'await' }>): boolean =>
      atMostMs === undefined && until !== 'exit' && messagesOf(history, 'received').length < until.count;

    for (const action of withPartners(script, this.subject, this.seed)) {
      if (action.do === 'send') action.messages.forEach(take);
      else if (action.do === 'write') takeLines(lines.push(action.bytes));
      else if (action.do === 'await' && isUnmet(action))
        end({ type: 'halted', why: 'hang', detail: 'gave no answer' });
      else if (action.do === 'close') {
        takeLines(lines.push(Buffer.from('\n')));
        exit(0);
      } else if (action.do !== 'await' && action.do !== 'pause')
        throw new SetupError(`"${action.do}" cannot be done to a function`, 'Test this law on a real stage.');
    }
    return history;
  }
}
