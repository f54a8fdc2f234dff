import { type AvroType, avroDocument } from '../../contract/schema/avro/types.ts';
import { messageShapes } from '../../contract/schema/protobuf/compile.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Registered } from '../../io/formats/registry/schemas.ts';

export interface Version {
  subject: string;
  version: number;
  schema: Registered;
}

/** The subjects of the schema registry in one run. The schemas and their ids outlast it. */
export class Subjects {
  private readonly versions = new Map<string, Version[]>();

  get all(): Version[] {
    return [...this.versions.values()].flat();
  }

  of(subject: string): Version[] | undefined {
    return this.versions.get(subject);
  }

  /** Adds a version, unless the subject has this schema already. The schemas that it refers to are added too. */
  add(subject: string, schema: Registered): Version {
    for (const reference of schema.references) this.add(reference.subject, reference.schema);
    const versions = this.of(subject) ?? [];
    const known = versions.find((each) => each.schema === schema);
    if (known) return known;
    const added = { subject, version: versions.length + 1, schema };
    this.versions.set(subject, [...versions, added]);
    return added;
  }

  /**
   * Adds a client's schema. Joins and compaction compare keys as bytes, the schema's id among them, so a client's copy of a
   * key's schema gets the id that our keys have.
   */
  register(subject: string, schema: Registered): Version {
    const isLike = (known: Version): boolean =>
      known.subject.endsWith('-key') &&
      known.schema.type !== 'JSON' &&
      shapeOf(known.schema) === shapeOf(schema);
    return this.add(subject, (subject.endsWith('-key') && this.all.find(isLike)?.schema) || schema);
  }

  /** A client's copy of a schema is seldom spelt as the contract's is, so what decides is the bytes that it would write. */
  find(subject: string, schema: Registered): Version | undefined {
    const isThere = this.of(subject)?.some((each) => shapeOf(each.schema) === shapeOf(schema));
    return isThere ? this.add(subject, schema) : undefined;
  }
}

function shapeOf({ type, avro, protobuf }: Registered): string {
  if (type === 'AVRO') return stringifyJson(avroDocument(avro as AvroType, true));
  return protobuf ? messageShapes(protobuf) : type;
}
