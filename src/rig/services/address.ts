const LOCALHOST = /^(localhost|127\.0\.0\.1|::1)$/;

/** A host name as a socket takes it: in lower case, and without the brackets of IPv6 or a final dot. */
export function bareHost(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
}

export function isLocalhost(host: string): boolean {
  return LOCALHOST.test(bareHost(host));
}

/** `host:port`, in one spelling for all the names of localhost. */
export function addressOf(host: string, port: string | number): string {
  return `${isLocalhost(host) ? 'localhost' : bareHost(host)}:${port}`;
}

export function addressIn({ hostname, port, protocol }: URL): string {
  return addressOf(hostname, port || (protocol === 'https:' ? 443 : 80));
}
