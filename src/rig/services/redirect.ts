import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { delimiter, join, resolve } from 'node:path';
import { rootCertificates } from 'node:tls';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { scratchFolder } from '../platform/exit-hooks.ts';
import { addressIn, bareHost, isLocalhost } from './address.ts';
import type { Gateway } from './gateway.ts';

/** What the preloads in `child/` read from `STAGECHECK_REDIRECT`. */
export interface Redirect {
  /** Connections go to this port of 127.0.0.1 instead. */
  port: number;
  /** Each as `host:port`. Without them, every connection is redirected. */
  addresses?: string[];
  certificate?: string;
  /** The stage has no other way to reach our servers, so it must not evade the preload. */
  isEssential: boolean;
}

const PRELOADS = join(PACKAGE_ROOT, 'dist/src/rig/child');
const PROXY_VARIABLES = ['http_proxy', 'https_proxy', 'all_proxy'];
/** Each replaces a client's list of trusted certificates. */
const TRUST_VARIABLES = ['SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'REQUESTS_CA_BUNDLE', 'AWS_CA_BUNDLE'];
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/cert.pem', '/etc/ssl/cert.pem'];

/** The variables that lead a stage's calls to the gateway. They go on top of `env`, which is read from `cwd`. */
export function gatewayVariables(
  { port, urls, certificate }: Gateway,
  isEssential: boolean,
  env: NodeJS.ProcessEnv,
  cwd: string,
): NodeJS.ProcessEnv {
  const redirect = { port, addresses: urls.map(addressIn), certificate, isEssential };
  return {
    ...redirectVariables(redirect, env, hostsWithoutProxy(urls, env)),
    ...(certificate && trustVariables(certificate, env, cwd)),
  };
}

/** Node and Python are redirected at their sockets, whatever the HTTP client. Other programs are given a proxy. */
export function redirectVariables(
  redirect: Redirect,
  env: NodeJS.ProcessEnv,
  withoutProxy: string[] = [],
): NodeJS.ProcessEnv {
  const proxies = [
    ...PROXY_VARIABLES.map((name) => [name, `http://127.0.0.1:${redirect.port}`] as const),
    ['no_proxy', withoutProxy.join()] as const,
  ];
  return {
    ...Object.fromEntries(proxies),
    ...Object.fromEntries(proxies.map(([name, value]) => [name.toUpperCase(), value])),
    STAGECHECK_REDIRECT: JSON.stringify(redirect),
    // Unlike --import, this holds in every worker thread.
    NODE_OPTIONS: `--require ${JSON.stringify(join(PRELOADS, 'redirect.cjs'))} ${env.NODE_OPTIONS ?? ''}`,
    PYTHONPATH: [join(PRELOADS, 'python'), env.PYTHONPATH || []].flat().join(delimiter),
  };
}

/** Localhost and the user's `NO_PROXY`, less each entry that some client could take to cover a service. */
function hostsWithoutProxy(urls: URL[], env: NodeJS.ProcessEnv): string[] {
  const hosts = urls.map(({ hostname }) => bareHost(hostname));
  const mayCover = (entry: string, host: string): boolean =>
    host.endsWith(entry.replace(/^\./, '')) || (isLocalhost(entry) && isLocalhost(host));
  const entries = `${env.no_proxy ?? ''},${env.NO_PROXY ?? ''},127.0.0.1,localhost`.toLowerCase();
  return [...new Set(entries.split(/[\s,]+/))].filter(
    (entry) => (isIP(entry) || /^[\w.-]+$/.test(entry)) && !hosts.some((host) => mayCover(entry, host)),
  );
}

/** What the stage trusted before stays trusted. */
function trustVariables(certificate: string, env: NodeJS.ProcessEnv, cwd: string): NodeJS.ProcessEnv {
  const read = (files: (string | undefined)[]): string | undefined => {
    const found = files.flatMap((file) => (file ? resolve(cwd, file) : [])).find(existsSync);
    return found && readFileSync(found, 'utf8');
  };
  const bundle = (trusted = ''): string => {
    const text = `${certificate}\n${trusted}`;
    const file = join(scratchFolder(), `${createHash('sha256').update(text).digest('hex')}.pem`);
    if (!existsSync(file)) writeFileSync(file, text);
    return file;
  };
  const usual = bundle(read([env.SSL_CERT_FILE, ...SYSTEM_BUNDLES]) ?? rootCertificates.join('\n'));
  return {
    ...Object.fromEntries(
      TRUST_VARIABLES.map((name) => [name, env[name] ? bundle(read([env[name]])) : usual]),
    ),
    NODE_EXTRA_CA_CERTS: bundle(read([env.NODE_EXTRA_CA_CERTS])),
  };
}
