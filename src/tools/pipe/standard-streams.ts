import { asLine } from '../../core/json/body.ts';
import { joinLines, LineSplitter } from '../../core/json/lines.ts';
import type { Channel } from '../../io/transports/transport.ts';
import { SendWindow } from '../../io/transports/window.ts';
import { bodyOf } from '../../io/transports/wire-message.ts';

export type End = Pick<Channel, 'send' | 'receive' | 'drain' | 'close'>;

/** What `-` stands for: our own stdin as a source, or this stream as a sink. */
export function standardStreams(output: NodeJS.WriteStream): End {
  let reading: Promise<void> | undefined;
  let window: SendWindow | undefined;
  return {
    send: (messages) =>
      new Promise((resolve, reject) => {
        output.write(joinLines(messages.map(bodyOf).map(asLine)), (error) =>
          error ? reject(error) : resolve(),
        );
      }),
    async receive(take, size) {
      const [open, splitter] = [(window = new SendWindow(size)), new LineSplitter()];
      const acknowledge = (): void => open.free();
      async function handOver(lines: Buffer[]): Promise<void> {
        if ((await open.room()) === 0) return;
        open.took(lines.length);
        for (const bytes of lines) take({ bytes, acknowledge });
      }
      reading = (async () => {
        for await (const chunk of process.stdin) await handOver(splitter.push(chunk as Buffer));
        await handOver(splitter.flush());
      })();
    },
    drain: async () => reading,
    close: async () => window?.close(),
  };
}
