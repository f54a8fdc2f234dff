import { parse } from './exact-json.js';
import { demand, run } from './stage.js';

const ledger = {
  decode(line) {
    demand(line.length <= 4096 + '\r'.length, 'too long');
    return super.decode(line);
  },
  work: (payment) => [{ ...payment, side: payment.amount < 0 ? 'debit' : 'credit' }],
};

await run(ledger, {
  // Keeps integers whole, but holds an amount with a fraction in a double.
  'amount-as-double': {
    parse(text) {
      const payment = parse(text);
      if (payment?.amount instanceof Number && !Number.isInteger(+payment.amount)) payment.amount *= 1;
      return payment;
    },
  },
});
