import { codecsByPort } from '../../contract/ports/codecs.ts';
import { nativesOf } from '../../contract/schema/native/native.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Stage } from '../../contract/stage.ts';
import { registerForWire } from '../../io/formats/registry/schemas.ts';
import { type ServiceServer, serve } from '../services/server.ts';
import type { Port, Ports } from '../wires/ports.ts';
import { answer } from './api.ts';
import { Subjects } from './subjects.ts';

/** The schema registry of one run, which all its stages share. */
export class PlayedRegistry {
  private readonly subjects = new Subjects();
  private server?: ServiceServer;

  /** Registers the schemas of a stage's wires, as a team would before it deploys the stage. Gives the URL. */
  async open(stage: Stage, ports: Ports): Promise<string> {
    for (const [port, { format, context }] of codecsByPort(stage)) {
      const { traits, endpoint } = ports[port as keyof Ports] ?? {};
      const topic = traits?.broker && endpoint ? endpoint.name : port;
      if (context.hasRegistry) this.register(topic, 'value', format.name, context.schema);
    }
    for (const { endpoint, keyCodec } of Object.values(ports as Record<string, Port>))
      if (keyCodec) this.register(endpoint.name, 'key', keyCodec.format, keyCodec.schema);
    this.server ??= await serve('schema registry', ({ method = 'GET', url = '/' }, request, response) => {
      const { status, body } = answer(this.subjects, method, url, request);
      response.writeHead(status, { 'content-type': 'application/vnd.schemaregistry.v1+json' }).end(body);
    });
    return this.server.url;
  }

  close(): void {
    this.server?.release();
  }

  private register(
    topic: string,
    part: 'key' | 'value',
    format: string,
    schema: SchemaNode | undefined,
  ): void {
    const registered = registerForWire(format, schema);
    if (!registered) return;
    const record = recordName(schema);
    // Confluent's three ways to name a subject.
    for (const subject of [`${topic}-${part}`, ...(record ? [record, `${topic}-${record}`] : [])])
      this.subjects.add(subject, registered);
  }
}

function recordName(schema: SchemaNode | undefined): string | undefined {
  const [native] = nativesOf(schema);
  if (!native) return typeof schema === 'object' ? schema.title : undefined;
  return native.format === 'protobuf'
    ? native.message.typeName
    : 'name' in native.type
      ? native.type.name
      : undefined;
}
