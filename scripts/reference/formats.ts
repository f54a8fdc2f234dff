// docs/reference/formats.md
import { withoutMargin } from '../../src/core/without-margin.ts';
import { BUILT_IN_FORMATS } from '../../src/io/formats/catalogue.ts';
import { page } from './page.ts';

export const formatsPage = () =>
  page('Message formats', [
    "Contracts, features and reports always show messages as JSON. The stage file's [`format`](stage-file.md#format), or `--message-format`, says how they are encoded for the stage. You can [add a format](../guides/extending.md#formats-transports-and-resources).",
    'A value that a format cannot carry is not sent, and the report lists it. On a broker or HTTP, a message is the whole body. A file of messages is in the format of the stage, unless it is named `.json`, `.ndjson` or `.jsonl`. An error record may always be JSON, with a binary message in base64.',
    ...BUILT_IN_FORMATS.flatMap(({ name, about }) => [`## ${name}`, withoutMargin(about)]),
  ]);
