import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';

export interface Certificate {
  pem: string;
  context: SecureContext;
}

const certificates = new Map<string, Promise<Certificate>>();

/** A self-signed certificate for these hosts. It can sign no other, and its key never leaves this process. */
export function certificateFor(hosts: string[]): Promise<Certificate> {
  const certificate = certificates.get(String(hosts)) ?? makeCertificate(hosts);
  certificates.set(String(hosts), certificate);
  return certificate;
}

async function makeCertificate(hosts: string[]): Promise<Certificate> {
  const { generate } = (await import('selfsigned')).default;
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'stagecheck' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: hosts.map((host) => (isIP(host) ? { type: 7, ip: host } : { type: 2, value: host })),
      },
    ],
  });
  return { pem: cert, context: createSecureContext({ cert, key }) };
}
