// Programs that we did not write, each set up as a stage, with one bug of a kind that people make with it.
// The bugs were chosen before any was tried. Do not change one to make it easier to catch.
import { ACCOUNTS, asCsv, asNdjson, ORDERS, PINO_LOGS } from './traffic.ts';

export interface RealTool {
  name: string;
  traffic: { file: string; text: string };
  /** For `--message-format`. Default: JSON. */
  format?: string;
  command: string[];
  /** The configuration or wrapper, which is where the bug goes. */
  setup: { file: string; text: string };
  bug: { about: string; sound: string; faulty: string };
}

const ORDERS_CSV = { file: 'orders.csv', text: asCsv(ORDERS) };
const LOGS = { file: 'logs.ndjson', text: asNdjson(PINO_LOGS) };

export const TOOLS: RealTool[] = [
  {
    name: 'miller',
    traffic: ORDERS_CSV,
    format: 'csv',
    command: ['mlr', '--csv', 'put', '-f', 'total.mlr'],
    setup: {
      file: 'total.mlr',
      text: '$total = $quantity * $cents;\n$tier = $quantity >= 10 ? "bulk" : "retail";\n',
    },
    bug: { about: '> for >=', sound: '>=', faulty: '>' },
  },
  {
    name: 'csvkit',
    traffic: ORDERS_CSV,
    format: 'csv,json',
    command: ['sh', 'to-json.sh'],
    setup: { file: 'to-json.sh', text: 'exec csvjson --stream --snifflimit 0 --no-inference\n' },
    bug: { about: 'type inference left on', sound: ' --no-inference', faulty: '' },
  },
  {
    name: 'jq',
    traffic: { file: 'accounts.ndjson', text: asNdjson(ACCOUNTS) },
    command: ['jq', '-c', '-f', 'contact.jq'],
    setup: {
      file: 'contact.jq',
      text: '{id, name: .profile.name, email: .profile.email, subscribed: (.settings.newsletter != false)}\n',
    },
    bug: { about: '// as a default, which also replaces false', sound: '!= false', faulty: '// true' },
  },
  {
    name: 'duckdb',
    traffic: { file: 'orders.ndjson', text: asNdjson(ORDERS) },
    command: ['python', 'region.py'],
    setup: {
      file: 'region.py',
      text: `import duckdb

rows = duckdb.sql("""
  SELECT json_merge_patch(json, json_object('region', coalesce(region, 'other')))
  FROM read_ndjson_objects('/dev/stdin')
  LEFT JOIN (VALUES ('US', 'amer'), ('CA', 'amer'), ('BR', 'amer'), ('DE', 'emea'), ('FR', 'emea'),
    ('GB', 'emea'), ('SE', 'emea'), ('JP', 'apac'), ('IN', 'apac')) AS regions(code, region)
  ON code = (json ->> 'country')
""")
for (row,) in rows.fetchall():
    print(row)
`,
    },
    bug: { about: 'JOIN for LEFT JOIN', sound: 'LEFT JOIN', faulty: 'JOIN' },
  },
  {
    name: 'pandas',
    traffic: ORDERS_CSV,
    format: 'csv',
    command: ['python', 'total.py'],
    setup: {
      file: 'total.py',
      text: `import sys
import pandas

orders = pandas.read_csv(sys.stdin.buffer, dtype=str, keep_default_na=False)
orders["total"] = orders["quantity"].map(int) * orders["cents"].map(int)
orders.to_csv(sys.stdout, index=False)
`,
    },
    bug: { about: 'NA and null read as missing', sound: ', keep_default_na=False', faulty: '' },
  },
  {
    name: 'pino-to-ecs',
    traffic: LOGS,
    command: ['sh', 'ship.sh'],
    setup: { file: 'ship.sh', text: "jq -c 'del(.req.headers.authorization)' | pino-to-ecs\n" },
    bug: { about: 'a header to remove, in the wrong case', sound: 'authorization', faulty: 'Authorization' },
  },
  {
    name: 'pino-pretty',
    traffic: LOGS,
    format: 'json,text',
    command: ['pino-pretty', '--config', 'pretty.json'],
    setup: {
      file: 'pretty.json',
      text: '{ "singleLine": true, "colorize": false, "translateTime": "UTC:yyyy-mm-dd HH:MM:ss" }\n',
    },
    bug: { about: 'a 12-hour clock', sound: 'HH', faulty: 'hh' },
  },
];
