import { authority } from '../address.ts';
import { lazily, type Transport } from '../transport.ts';

export const http: Transport = {
  name: 'http',
  title: 'HTTP',
  pushesBack: { messages: 0, bytes: 0 },
  needsConsumer: true,
  replies: true,
  headers: true,
  ignoresHeaderCase: true,
  // Servers trim a value, and disagree on how to read what is not ASCII.
  headerValues: /^(?! )[ -~]*(?<! )$/,
  reservedHeaders: /^content-encoding$/i,
  hasCredentialsInHeaders: true,
  options: {
    path: 'The path of each request, with any query. Default: /.',
    method: 'POST (default), PUT, PATCH or DELETE.',
    type: 'The Content-Type of what is sent. Default: application/json, or that of the format of the stage.',
    concurrency: 'How many requests may be under way at once. Default: 1, which keeps their order.',
  },
  tlsScheme: 'https',
  defaults: ({ isInput, contentType }) => (isInput && contentType ? { type: contentType } : undefined),
  url: (endpoint) => `http://${authority(endpoint)}/${endpoint.options.path?.replace(/^\//, '') ?? ''}`,
  open: lazily(() => import('./channel.ts')),
};
