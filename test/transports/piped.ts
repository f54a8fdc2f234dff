import { formatEndpoint } from '../../src/io/transports/endpoint.ts';
import { stagecheck } from '../support/cli.ts';

/** Runs `pipe` between benches, with a script for the shell, until the source is empty. */
export function piped({ from, to, errors }, script = 'cat', ...options) {
  const urls = Object.entries({ from, to, errors }).flatMap(([role, end]) =>
    end ? [`--${role}`, end === '-' ? end : formatEndpoint(end.endpoint)] : [],
  );
  return stagecheck(['pipe', ...urls, '--until-empty', ...options, '--', 'sh', '-c', script]);
}

/** Takes all the messages that a bench holds. */
export async function contentsOf(end) {
  const { drain, close, got } = await end.consumer();
  await drain();
  await close();
  return got.map(({ acknowledge: _, ...message }) => message);
}

export const textsIn = async (end) => (await contentsOf(end)).map(({ bytes }) => bytes?.toString() ?? null);
