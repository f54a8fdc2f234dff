// A server that asks for TLS and a password.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { formatEndpoint } from '../../src/io/transports/endpoint.ts';

export function certificateIn(folder) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(folder, name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...request.split(' '), ...names, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key };
}

const SESSION = `
  const { connect } = await import('${join(import.meta.dirname, '../../src/io/transports/connect.ts')}');
  const { parseEndpoint } = await import('${join(import.meta.dirname, '../../src/io/transports/endpoint.ts')}');
  const channel = await connect(parseEndpoint(process.env.URL, 'the URL'), console.log);
  await channel.create();
  await channel.send([{ bytes: Buffer.from('through') }]);
  await channel.receive(({ bytes }) => console.log(String(bytes)), 5);
  await channel.drain();
  await channel.close();`;

/** In a process of its own, since Node reads whom to trust as it starts. It must also end by itself. */
export function assertCarriesOverTls(endpoint, cert) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['--import', 'tsx', '--input-type=module', '-e', SESSION],
    {
      env: { ...process.env, NODE_EXTRA_CA_CERTS: cert, URL: formatEndpoint(endpoint) },
      encoding: 'utf8',
      timeout: 60_000,
    },
  );
  assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: 'through\n', stderr: '' });
}
