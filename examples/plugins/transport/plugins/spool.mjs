import * as fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTransport } from 'stagecheck';

defineTransport({
  name: 'spool',
  title: 'a spool folder',
  isPath: true,
  acknowledges: true,
  hidesDeliveries: true,
  async open({ name: folder }, broke) {
    const waiting = () => fs.readdirSync(folder).filter((name) => name.endsWith('.msg'));
    const taken = new Set();
    let timer;
    return {
      create: () => fs.mkdirSync(folder),
      remove: () => fs.rmSync(folder, { recursive: true }),
      send(messages) {
        for (const { bytes } of messages) {
          const path = `${folder}/${String(process.hrtime.bigint()).padStart(20, '0')}`;
          fs.writeFileSync(path, bytes);
          fs.renameSync(path, `${path}.msg`);
        }
      },
      receive(take, window) {
        timer = setInterval(() => {
          try {
            for (const name of waiting().sort()) {
              if (taken.has(name) || taken.size >= window) continue;
              taken.add(name);
              const acknowledge = () => {
                fs.rmSync(`${folder}/${name}`);
                taken.delete(name);
              };
              take({ bytes: fs.readFileSync(`${folder}/${name}`), acknowledge });
            }
          } catch (error) {
            broke(error);
          }
        }, 5);
      },
      async drain() {
        while (waiting().some((name) => !taken.has(name))) await sleep(5);
      },
      facts: () => ({ waiting: waiting().length, unacknowledged: 0 }),
      close: () => clearInterval(timer),
    };
  },
});
