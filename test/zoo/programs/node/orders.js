import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isNumber, isObject, print } from './exact-json.js';
import { plumbing } from './plumbing.js';
import { demand, run } from './stage.js';

const orders = {
  validate(order) {
    super.validate(order);
    demand(Array.isArray(order.items), 'items must be a list');
    for (const item of order.items) this.validateItem(item);
  },
  validateItem: (item) => demand(isNumber(item?.quantity) && isNumber(item.price), 'bad item'),
  hasWork: (order) => order.status !== 'cancelled',
  discount: (order) => order.discount ?? 0,
  total: ({ quantity, price }, discount) => Math.floor((quantity * price * (100 - discount)) / 100),
  work(order) {
    const discount = this.discount(order);
    for (const item of order.items) item.total = this.total(item, discount);
    return [order];
  },
};

/** A variant that does one more thing to each order that it prices. */
const also = (act) => ({
  work(order) {
    act(order);
    return super.work(order);
  },
});

function copy(value) {
  if (Array.isArray(value)) return value.map(copy);
  if (!isObject(value)) return value;
  const result = {};
  for (const key of Object.keys(value)) result[key] = copy(value[key]);
  return result;
}

const faults = {
  // Forgets to round to whole cents.
  'fractional-cents': {
    total: ({ quantity, price }, discount) => (quantity * price * (100 - discount)) / 100,
  },
  // An absent discount makes the total NaN, which prints as null.
  'nan-without-discount': { discount: (order) => order.discount },
  // Takes a cent off to round down, so a total of nothing goes below zero.
  'negative-total': {
    total(item, discount) {
      return super.total(item, discount) - 1;
    },
  },
  // A debugging line for one status was left in, on stdout.
  'debug-line-for-refunds': also((order) => order.status === 'refunded' && console.log('refund seen')),

  // Skips what it has no work for, instead of passing it on.
  'drops-cancelled': {
    emit(order) {
      if (this.hasWork(order)) super.emit(order);
    },
  },
  // Its list of statuses is one short.
  'unknown-status': also(({ status }) => demand(['new', 'paid', 'shipped'].includes(status), 'bad status')),
  // Takes a price of 0 for a missing one.
  'refuses-free-items': also(({ items }) =>
    demand(
      items.every(({ price }) => Number(price)),
      'no price',
    ),
  ),
  // Has < for <= at the top of a range.
  'refuses-top-quantity': also(({ items }) =>
    demand(
      items.every((item) => item.quantity < 999),
      'too many',
    ),
  ),
  // Calls reduce with no first value, which throws on an empty list.
  'reduces-no-items': also(({ items }) => items.map(({ price }) => price).reduce((a, b) => a + b)),
  // Reaches into an optional object.
  'assumes-customer': also((order) => console.error('pricing for %d letters', order.customer.name.length)),

  // A return is missing after it forwards what it has no work for.
  'cancelled-twice': {
    emit(order) {
      if (!this.hasWork(order)) super.emit(order);
      super.emit(order);
    },
  },
  // Emits inside its loop over the items.
  'once-per-item': {
    work(order) {
      return Array(order.items.length || 1).fill(super.work(order)[0]);
    },
  },

  // Builds each item anew from the fields that it knows.
  'rebuilds-items': also((order) => {
    order.items = order.items.map(({ sku, quantity, price }) => ({ sku, quantity, price }));
  }),
  // Builds the orders of one status anew from the fields that it knows.
  'rebuilds-shipped': {
    work(order) {
      const known = ['id', 'status', 'placed_at', 'discount', 'note', 'customer', 'items'];
      const kept = Object.entries(order).filter(([key]) => known.includes(key));
      return super.work(order.status === 'shipped' ? Object.fromEntries(kept) : order);
    },
  },
  // Sorts in place to find the dearest item.
  'sorts-items': also(({ items }) => items.sort((a, b) => b.price - a.price)),
  // Lets a timestamp go through Date.
  'rewrites-dates': also((order) => {
    const utc = new Date(order.placed_at).toJSON();
    if (/^\d{4}-/.test(utc)) order.placed_at = utc;
  }),
  // Writes its default into the message.
  'fills-in-discount': also((order) => (order.discount ??= 0)),
  // Prices cancelled orders too, which must come out whole.
  'prices-cancelled': { hasWork: () => true },
  // Holds every number in a double.
  'plain-json-parse': { parse: JSON.parse },
  // Its deep copy assigns to __proto__, which sets no field.
  'copy-loses-proto': { print: (order) => print(copy(order)) },
  // Leaves out null fields to save space.
  'strips-nulls': { print: (order) => print(order, (_, value) => value ?? undefined) },

  // An order with no discount gets that of the last order that had one.
  'sticky-discount': {
    last: 0,
    discount(order) {
      return (this.last = order.discount ?? this.last);
    },
  },
  // Caches totals by product and forgets that the quantity, price and discount vary.
  'caches-by-sku': {
    totals: new Map(),
    work(order) {
      super.work(order);
      for (const item of order.items) item.total = this.totals.get(item.sku) ?? item.total;
      for (const item of order.items) this.totals.set(item.sku, item.total);
      return [order];
    },
  },
  // Takes a second order with the same id for a redelivery.
  'skips-seen-ids': {
    seen: new Set(),
    emit(order) {
      if (!this.seen.has(order.id)) super.emit(order);
      this.seen.add(order.id);
    },
  },

  // Gives one tier of customer a discount that the contract does not know of.
  'staff-discount': { discount: (order) => (order.customer?.tier === 'staff' ? 50 : (order.discount ?? 0)) },
  // Trusts a total that is already there.
  'keeps-old-total': {
    total(item, discount) {
      return item.total ?? super.total(item, discount);
    },
  },
};

const habits = {
  // Checks the whole schema, and stores all that breaks it.
  strict: {
    async start() {
      const [{ Ajv }, yaml] = await Promise.all([import('ajv'), import('yaml')]);
      const schema = readFileSync(new URL('../../contracts/order.schema.yaml', import.meta.url), 'utf8');
      this.fits = new Ajv({ strict: false, validateFormats: false }).compile(yaml.parse(schema));
    },
    parse(text) {
      demand(this.fits(JSON.parse(text)), 'breaks the schema');
      return super.parse(text);
    },
  },
  // Checks nothing: any JSON that it cannot price goes on as it is.
  lenient: {
    validate() {},
    hasWork(order) {
      return Array.isArray(order?.items) && order.items.every(isObject) && super.hasWork(order);
    },
  },
  'starts-slowly': { start: () => sleep(300) },
  'logs-json': also(() => console.error('{"level":"info","message":"priced an order"}')),
  daemon: {
    start() {
      this.alive = setInterval(() => {}, 60_000);
      process.on('SIGTERM', () => clearInterval(this.alive));
      console.error('taking orders');
    },
  },
};

await run(orders, { ...faults, ...habits, ...plumbing });
