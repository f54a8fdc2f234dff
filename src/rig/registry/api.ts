// The part of Confluent's REST API that serializers and deserializers use.
import { SetupError } from '../../contract/files/setup-error.ts';
import { avroIncompatibilities } from '../../contract/schema/avro/resolution.ts';
import { runtime, wellKnown } from '../../contract/schema/protobuf/libraries.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { type Json, type JsonObject, member, members } from '../../core/json/value.ts';
import {
  type Registered,
  registerText,
  SCHEMA_TYPES,
  schemaWithId,
} from '../../io/formats/registry/schemas.ts';
import type { Subjects, Version } from './subjects.ts';

export interface Answer {
  status: number;
  body: string;
}

/** Confluent's error codes start with their status. */
class Refusal extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export function answer(subjects: Subjects, method: string, target: string, body: Buffer): Answer {
  try {
    const result = new Request(
      subjects,
      new URL(`http://registry${target.replace(/^\/+/, '/')}`),
      body,
    ).answer(method);
    return { status: 200, body: typeof result === 'string' ? result : JSON.stringify(result) };
  } catch (error) {
    const code = error instanceof Refusal ? error.code : error instanceof SetupError ? 42201 : 500;
    const message =
      error instanceof SetupError ? `Invalid schema: ${error.problem}` : (error as Error).message;
    return { status: Number(String(code).slice(0, 3)), body: JSON.stringify({ error_code: code, message }) };
  }
}

class Request {
  constructor(
    private readonly subjects: Subjects,
    private readonly url: URL,
    private readonly body: Buffer,
  ) {}

  answer(method: string): Json {
    const { subjects } = this;
    const routes: Record<string, (first: string, second: string) => Json> = {
      'GET /': () => ({}),
      'GET /schemas/types': () => [...SCHEMA_TYPES],
      'GET /schemas/ids/*': (id) => this.describe(schemaAt(id)),
      'GET /schemas/ids/*/schema': (id) => this.textOf(schemaAt(id)),
      'GET /schemas/ids/*/subjects': (id) => this.usesOf(id).map(({ subject }) => subject),
      'GET /schemas/ids/*/versions': (id) =>
        this.usesOf(id).map(({ subject, version }) => ({ subject, version })),
      'GET /subjects': () => [...new Set(subjects.all.map(({ subject }) => subject))],
      'GET /subjects/*/versions': (subject) => this.versionsOf(subject).map(({ version }) => version),
      'GET /subjects/*/versions/*': (subject, version) =>
        this.describeVersion(this.versionAt(subject, version)),
      'GET /subjects/*/versions/*/schema': (subject, version) =>
        this.textOf(this.versionAt(subject, version).schema),
      'POST /subjects/*/versions': (subject) =>
        this.describeVersion(subjects.register(subject, this.sentSchema())),
      'POST /subjects/*': (subject) => this.describeVersion(this.lookUp(subject)),
      'POST /compatibility/subjects/*/versions': (subject) => this.compatibility(subject, 'latest'),
      'POST /compatibility/subjects/*/versions/*': (subject, version) => this.compatibility(subject, version),
      // Nothing is refused when it is registered. What a stage writes with a schema is judged instead.
      'GET /config': () => ({ compatibilityLevel: 'NONE' }),
      'GET /config/*': () => ({ compatibilityLevel: 'NONE' }),
      'PUT /config': () => this.sent(),
      'PUT /config/*': () => this.sent(),
    };
    for (const [route, respond] of Object.entries(routes)) {
      const match = new RegExp(`^${route.replaceAll('*', '([^/]+)')}/?$`).exec(
        `${method} ${this.url.pathname}`,
      );
      if (match) return respond(decodeURIComponent(match[1] ?? ''), match[2] ?? '');
    }
    throw new Refusal(404, 'HTTP 404 Not Found');
  }

  private sent(): Json {
    return tryParseJson(this.body.toString()) ?? {};
  }

  private sentSchema(): Registered {
    const sent = this.sent();
    const text = member(sent, 'schema');
    const type = SCHEMA_TYPES.find((each) => each === (member(sent, 'schemaType') || 'AVRO'));
    if (typeof text !== 'string' || !type)
      throw new Refusal(42201, 'Invalid schema: give "schema" and "schemaType"');
    const references = members(member(sent, 'references')).map(([, reference]) => {
      const [name = '', subject = '', version = ''] = ['name', 'subject', 'version'].map((key) =>
        String(member(reference, key)),
      );
      return { name, subject, schema: this.versionAt(subject, version).schema };
    });
    return registerText(type, text, references);
  }

  private lookUp(subject: string): Version {
    this.versionsOf(subject);
    const found = this.subjects.find(subject, this.sentSchema());
    if (found) return found;
    throw new Refusal(40403, `Schema not found: it is not the one that the contract gives for '${subject}'`);
  }

  /** Whether the schema that was sent can read what this version wrote. */
  private compatibility(subject: string, version: string): Json {
    const [writer, reader] = [this.versionAt(subject, version).schema, this.sentSchema()];
    if (!writer.avro || !reader.avro)
      throw new Refusal(501, 'Only Avro schemas are compared here. Use "stagecheck diff".');
    const found = avroIncompatibilities(writer.avro, reader.avro, {
      from: 'The old schema',
      to: 'the new schema',
    });
    return { is_compatible: found.length === 0, messages: found.map(({ words }) => words) };
  }

  private usesOf(id: string): Version[] {
    const wanted = schemaAt(id);
    return this.subjects.all.filter(({ schema }) => schema === wanted);
  }

  private versionsOf(subject: string): Version[] {
    const versions = this.subjects.of(subject);
    if (versions) return versions;
    throw new Refusal(40401, `Subject '${subject}' not found.`);
  }

  private versionAt(subject: string, number: string): Version {
    const versions = this.versionsOf(subject);
    const found = ['latest', '-1'].includes(number) ? versions.at(-1) : versions[Number(number) - 1];
    if (found) return found;
    throw new Refusal(40402, `Version ${number} not found.`);
  }

  private describeVersion({ subject, version, schema }: Version): Json {
    return { subject, version, ...this.describe(schema) };
  }

  private describe(schema: Registered): JsonObject {
    const references = schema.references.map(({ name, subject, schema: other }) => ({
      name,
      subject,
      version: this.subjects.add(subject, other).version,
    }));
    return {
      id: schema.id,
      schemaType: schema.type,
      schema: this.textOf(schema),
      ...(references.length > 0 && { references }),
    };
  }

  private textOf({ text, protobuf }: Registered): string {
    if (protobuf?.text === undefined || this.url.searchParams.get('format') !== 'serialized') return text;
    return Buffer.from(
      runtime().toBinary(wellKnown().FileDescriptorProtoSchema, protobuf.descriptor),
    ).toString('base64');
  }
}

function schemaAt(id: string): Registered {
  const schema = schemaWithId(Number(id));
  if (schema) return schema;
  throw new Refusal(40403, `Schema ${id} not found`);
}
