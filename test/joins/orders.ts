export const ORDER = {
  type: 'object',
  required: ['id', 'customer'],
  additionalProperties: false,
  properties: {
    id: { type: 'integer', minimum: 1, maximum: 99999 },
    customer: { type: 'integer', minimum: 1, maximum: 500 },
    name: { type: 'string', maxLength: 12 },
  },
};

export const CUSTOMER = {
  type: 'object',
  required: ['id', 'name'],
  additionalProperties: false,
  properties: {
    id: { type: 'integer', minimum: 1, maximum: 300 },
    name: { type: 'string', minLength: 1, maxLength: 12 },
    city: { type: 'string', maxLength: 12 },
  },
};

/** The clauses of a contract that gives each order the name of its customer. */
export function joining(join = {}) {
  return {
    input: ORDER,
    id: '/id',
    writes: ['/name'],
    inputs: { customers: CUSTOMER },
    joins: { customers: { on: { '/customer': '/id' }, ...join } },
  };
}

/**
 * Makes a join, as a function from a message and its input to the outputs. Each option but `lookup` and `left` is a
 * fault. It uses nothing from outside, so that its source can be a stage's.
 */
export function join({ lookup, left, keepsOne, keepsFirst, anyCustomer, trusts, deaf } = {}) {
  const [names, waiting] = [new Map(), new Map()];
  const keyOf = (id) => (anyCustomer ? 0 : id);
  return (message, input) => {
    if (input === undefined) {
      if (typeof message?.customer !== 'number') return [];
      const key = keyOf(message.customer);
      if (names.has(key)) return [{ ...message, name: names.get(key) }];
      if (left) return [{ ...message, name: 'nobody' }];
      if (!lookup) waiting.set(key, [...((!keepsOne && waiting.get(key)) || []), message]);
      return [];
    }
    if (deaf || typeof (trusts ? message.name : message?.name) !== 'string') return [];
    const key = keyOf(message.id);
    if (!(keepsFirst && names.has(key))) names.set(key, message.name);
    const orders = waiting.get(key) ?? [];
    waiting.delete(key);
    return orders.map((order) => ({ ...order, name: message.name }));
  };
}

/** A stage that runs `join` on standard input and the file in CUSTOMERS. */
export function joinStage(options = {}) {
  return `
    import { createReadStream } from 'node:fs';
    import { createInterface } from 'node:readline';
    const __name = (each) => each;
    const take = (${join})(${JSON.stringify(options)});
    async function read(stream, input) {
      for await (const line of createInterface({ input: stream })) {
        let message;
        try { message = JSON.parse(line); } catch { continue; }
        for (const output of take(message, input)) console.log(JSON.stringify(output));
      }
    }
    const customers = read(createReadStream(process.env.CUSTOMERS), 'customers');
    ${options.tableFirst ? 'await customers;' : ''}
    await read(process.stdin);
  `;
}
