import type { Contract } from '../../contract/contract.ts';
import { trimmed } from '../../core/json/lines.ts';
import { type Message, messageFromBytes } from '../../core/message.ts';
import { trafficBlocks, trafficName } from './traffic-blocks.ts';

/** Each line of some traffic, good or bad, with its file and number. */
export async function* trafficMessages(files: string[], contract: Contract): AsyncGenerator<Message> {
  for (const file of files) {
    const name = trafficName(file);
    let line = 1;
    for await (const { lines: block } of trafficBlocks(file, contract, () => {})) {
      for (let start = 0, end = 0; start < block.length; start = end + 1, line++) {
        end = block.indexOf(0x0a, start);
        const bytes = trimmed(block.subarray(start, end));
        if (bytes) yield messageFromBytes(bytes, `${name}:${line}`);
      }
    }
  }
}
