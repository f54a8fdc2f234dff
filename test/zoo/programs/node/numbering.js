import { demand, run } from './stage.js';

const numbering = {
  work(message) {
    if (message.control === 'start') {
      this.next = message.from;
      return [{ control: 'started' }];
    }
    demand(this.next !== undefined, 'not started');
    return this.number(message);
  },
  number(payment) {
    return [{ ...payment, serial: this.next++ }];
  },
  finish() {
    this.emit({ control: 'finished', next: this.next });
  },
};

await run(numbering, {
  // Takes the amount for a flag, and skips a payment of 0.
  'skips-zero': {
    number(payment) {
      return Number(payment.amount) === 0 ? [] : super.number(payment);
    },
  },
});
