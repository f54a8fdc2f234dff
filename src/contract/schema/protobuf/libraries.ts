// The libraries take a tenth of a second to load, which only a project with Protobuf should pay.
import { createRequire } from 'node:module';
import type * as Runtime from '@bufbuild/protobuf';
import type * as Reflection from '@bufbuild/protobuf/reflect';
import type * as Wire from '@bufbuild/protobuf/wire';
import type * as WellKnown from '@bufbuild/protobuf/wkt';
import type * as Parser from 'protobufjs';

function onDemand<Library>(name: string): () => Library {
  let library: Library | undefined;
  return () => (library ??= createRequire(import.meta.url)(name) as Library);
}

export const runtime = onDemand<typeof Runtime>('@bufbuild/protobuf');
export const reflection = onDemand<typeof Reflection>('@bufbuild/protobuf/reflect');
export const wire = onDemand<typeof Wire>('@bufbuild/protobuf/wire');
export const wellKnown = onDemand<typeof WellKnown>('@bufbuild/protobuf/wkt');
export const parser = onDemand<typeof Parser>('protobufjs');
