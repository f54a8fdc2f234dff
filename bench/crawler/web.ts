// A seeded web on 127.0.0.1. Each page links to 0 to 10 new pages, and back to its site's home page.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { crc32 } from 'node:zlib';
import { randomOf } from '../../src/generate/values/random.ts';

/** Chosen so that the last level is close to its mean size, 100 × 5⁵. */
const SEED = 1;
/** A tenth of 1 to 5 s. */
const LATENCY_MS = { least: 100, most: 500 };

export const SEEDS = Array.from({ length: 100 }, (_, at) => `https://site-${at}.example/`);

export function pageAt(url: string) {
  const random = randomOf(crc32(url, SEED));
  const children = Array.from({ length: random.below(11) }, (_, at) => `${url}${at}/`);
  return {
    children,
    links: [...children, url.slice(0, url.indexOf('/', 'https://'.length) + 1)],
    latencyMs: LATENCY_MS.least + random.below(LATENCY_MS.most - LATENCY_MS.least + 1),
    isGone: random.chance(0.001),
    failsOnce: random.chance(0.01),
  };
}

/** The URLs that a crawl must reach, by depth. */
export function levelsTo(depth: number): string[][] {
  const levels = [SEEDS];
  while (levels.length <= depth)
    levels.push(levels.at(-1).flatMap((url) => (pageAt(url).isGone ? [] : pageAt(url).children)));
  return levels;
}

export async function startWeb() {
  const web = { url: '', served: [], refused: new Set(), inFlight: 0, mostInFlight: 0, stop };
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const url = decodeURIComponent(request.url.slice('/page?url='.length));
    const { links, latencyMs, isGone, failsOnce } = pageAt(url);
    web.mostInFlight = Math.max(web.mostInFlight, ++web.inFlight);
    setTimeout(() => {
      web.inFlight--;
      if (failsOnce && !web.refused.has(url)) {
        web.refused.add(url);
        return response.writeHead(503).end();
      }
      web.served.push(url);
      if (isGone) return response.writeHead(404).end();
      const html = `<title>${url}</title>${links.map((link) => `<a href="${link}">more</a>`).join('')}`;
      response.end(JSON.stringify({ html }));
    }, latencyMs);
  });
  function stop() {
    server.close().closeAllConnections();
  }
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  web.url = `http://127.0.0.1:${server.address().port}`;
  return web;
}
