// Everyday traffic for the real tools. No value in it was chosen to show a planted bug.
import { stringify } from 'csv-stringify/sync';

const COUNT = 40;
const NAMES = ['Ann Lee', 'Bo Chen', 'Zoë Roux', 'Okafor, Ada', 'Sam Hill', 'Ravi Rao', 'Mia Holm'];
const COUNTRIES = ['US', 'DE', 'GB', 'FR', 'US', 'JP', 'BR', 'DE', 'IN', 'CA', 'SE'];

const pick = <Item>(items: Item[], index: number): Item => items[index % items.length] as Item;
const many = <Item>(make: (index: number) => Item): Item[] =>
  Array.from({ length: COUNT }, (_, index) => make(index));

export const asCsv = (rows: object[]): string => stringify(rows, { header: true });
export const asNdjson = (values: object[]): string =>
  values.map((each) => `${JSON.stringify(each)}\n`).join('');

export const ORDERS = many((index) => ({
  order_id: `o-${1001 + index}`,
  customer: `${pick(NAMES, index)}${index % 3 === 0 ? '' : ` ${index}`}`,
  country: pick(COUNTRIES, index),
  zip: String(10115 + index * 1777),
  quantity: 1 + ((index * 7) % 24),
  cents: 199 + ((index * 733) % 9000),
}));

export const ACCOUNTS = many((index) => ({
  id: 501 + index,
  profile: { name: `${pick(NAMES, index)} ${index}`, email: `user${index}@example.com` },
  ...(index % 4 === 0 ? {} : { settings: { newsletter: index % 5 !== 0 } }),
}));

export const PINO_LOGS = many((index) => ({
  level: pick([30, 30, 30, 40, 30, 50], index),
  time: Date.UTC(2026, 2, 9, 8) + index * 811_237,
  pid: 4121,
  hostname: pick(['web-1', 'web-2'], index),
  msg: `${pick(['request completed', 'cache miss', 'slow query'], index)} #${index}`,
  ...(index % 3 === 0 && {
    req: {
      id: index,
      method: pick(['GET', 'POST'], index),
      url: `/orders/${1001 + index}`,
      headers: { host: 'shop.example.com', authorization: `Bearer made-up-${index}` },
    },
  }),
}));
