import type { Aggregation, Nanos } from '../../../contract/aggregates/aggregation.ts';
import type { Path } from '../../../core/json/pointer.ts';
import { canonical } from '../../../core/json/stringify.ts';
import type { Json } from '../../../core/json/value.ts';
import { readTime } from '../../../judge/windows/event-time.ts';
import { indexMemory, JsonIndex, Kind, NONE } from '../indexed/json-index.ts';

/** Reads the fields that `aggregate` points to from an indexed line. Each is `undefined` where the line lacks it. */
export class EventReader {
  line = new JsonIndex(indexMemory(0, 0));

  constructor(private readonly aggregation: Aggregation) {}

  /** Its parts as `canonical` text, with commas between them. */
  get key(): string | undefined {
    const { line } = this;
    let key = '';
    for (const path of this.aggregation.key) {
      const node = line.find(path);
      if (node === NONE) return undefined;
      const part = line.kind(node) === Kind.Ascii ? line.spelling(node) : canonical(line.value(node));
      key = key === '' ? part : `${key},${part}`;
    }
    return key;
  }

  get time(): Nanos | undefined {
    const { time } = this.aggregation;
    return time ? readTime(this.valueAt(time.at), time.unit) : 0n;
  }

  /** Of a control message. */
  get watermark(): Nanos | undefined {
    const { time, watermark } = this.aggregation;
    return watermark && 'at' in watermark ? readTime(this.valueAt(watermark.at), time?.unit) : undefined;
  }

  get value(): Json | undefined {
    const { combine } = this.aggregation;
    return combine && combine.op !== 'count' && combine.value ? this.valueAt(combine.value) : 1;
  }

  get item(): Json | undefined {
    const { combine } = this.aggregation;
    return combine?.op === 'top' && combine.item ? this.valueAt(combine.item) : null;
  }

  private valueAt(path: Path): Json | undefined {
    const node = this.line.find(path);
    return node === NONE ? undefined : this.line.value(node);
  }
}
