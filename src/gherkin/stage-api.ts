import { TOO_MANY_REQUESTS } from '../contract/services/retrying.ts';
import { subjectOf } from '../contract/subject.ts';
import { fromNative, type NativeJson, toNative } from '../core/json/native.ts';
import { messageFromValue } from '../core/message.ts';
import { OUTAGE_STATUS } from '../core/script/script.ts';
import { completed } from '../io/formats/wire-form.ts';
import { originalValue } from '../judge/pairing/original.ts';
import { requireFault, requireResource } from '../rig/resources/run-resources.ts';
import type { StageApi } from './api-types.ts';
import { noteInvalid } from './implicit-checks.ts';
import { sendValues } from './named-inputs.ts';
import { play } from './play-service.ts';
import type { Scenario } from './scenario.ts';
import { atLeast, observe, requestedAtLeast } from './turn.ts';

/** The scenario, as users' own steps see it. */
export function stageApi(scenario: Scenario): StageApi {
  return {
    use(name) {
      const problem = scenario.use(subjectOf(scenario.project.stage(name, scenario.text.location)));
      scenario.text.markScripted();
      if (problem) scenario.refuse(problem, 'Install it.');
    },
    send(...values) {
      const messages = values.map((value, index) =>
        completed(
          scenario.contract.codecs?.input,
          messageFromValue(fromNative(value), `message ${index + 1}`),
        ),
      );
      noteInvalid(scenario, messages, `the step "${scenario.text.step?.text}"`);
      return scenario.act({ do: 'send', messages });
    },
    sendTo: (input, ...values) =>
      sendValues(
        scenario,
        input,
        values.map((value, index) => messageFromValue(fromNative(value), `message ${index + 1}`)),
      ),
    sendRaw: (bytes) => scenario.act({ do: 'write', bytes: Buffer.from(bytes) }),
    async received<T = NativeJson>(count = 1) {
      const outputs = await atLeast(scenario, 'received', count);
      scenario.assertions.push({ outputs, isOfOwnStep: true });
      return outputs.map(
        ({ value, bytes }) => (value === undefined ? bytes.toString() : toNative(value)) as T,
      );
    },
    async stored(count = 1) {
      return (await atLeast(scenario, 'stored', count)).map((record) => ({
        original: toNative(originalValue(record)),
        reason: record.reason === undefined ? undefined : toNative(record.reason),
      }));
    },
    async log() {
      await observe(scenario);
      return [...scenario.history.log];
    },
    resource: (resource) => ({
      async snapshot() {
        if (!requireResource(scenario.subject.stages, resource).definition.snapshot)
          scenario.refuse(`the resource "${resource}" has no snapshot`, 'Add "snapshot" to its definition.');
        await observe(scenario);
        if (!scenario.isClosed) await scenario.perform({ do: 'snapshot' });
        return scenario.history.snapshots?.[resource];
      },
      async fault(fault) {
        requireFault(scenario.subject.stages, { resource, fault });
        await scenario.act({ do: 'fault', resource, fault });
      },
    }),
    service: (service) => ({
      answers: (body, { route, status = 200 } = {}) =>
        play(scenario, { do: 'answer', service, route, status, body: fromNative(body) }),
      fails: ({
        route,
        retryAfter,
        status = retryAfter === undefined ? OUTAGE_STATUS : TOO_MANY_REQUESTS,
        times = 'always',
      } = {}) => play(scenario, { do: 'fail', service, route, status, times, retryAfter }),
      async calls(count = 1) {
        const calls = await requestedAtLeast(scenario, { service }, count);
        return calls.map(({ method, target, headers, body, status }) => ({
          method,
          url: target,
          headers: { ...headers },
          status,
          body: body.value === undefined ? body.bytes.toString() : toNative(body.value),
        }));
      },
    }),
  };
}
