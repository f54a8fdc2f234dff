import { authority } from '../address.ts';
import { lazily, type Transport } from '../transport.ts';

export const http: Transport = {
  name: 'http',
  title: 'HTTP',
  about: `
    Each request holds one message. The stage listens on \`\${input.port}\`, and is ready once that port
    accepts a connection. With \`output: http\` or \`errors: http\`, the stage posts each message to
    \`\${output.url}\` or \`\${errors.url}\`.

    - With \`output: reply\`, the body of a 2xx response is the output: one JSON value, or one message on
      each line.
    - With \`errors: reply\`, any other response is an error record. A response that is broken off is a
      fault.
    - Header names arrive in lower case. \`Host\`, \`User-Agent\`, \`Authorization\`, cookies and the like
      are not part of the message.
    - No request is sent twice, and redirects are not followed. Bodies in gzip, deflate or br are
      decompressed.
    - In \`pipe\`, a target may be \`https://\`, and \`USER:PASSWORD@\` is sent as basic authentication. Put
      the request's own query in the option \`path\`, as in \`?path=/in%3Fv=1\`.`,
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
