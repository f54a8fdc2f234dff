import { forEachPost, withField } from '../posts.ts';

const ATTEMPTS = 3;
const known = new Map<string, string>();

async function ask(link: string): Promise<string> {
  const response = await fetch(`${process.env.SHORTENER_URL}/resolve?url=${encodeURIComponent(link)}`);
  const body = await response.text();
  if (!response.ok) throw new Error(`the shortener answered ${response.status}`);
  return JSON.parse(body).url;
}

async function resolve(link: string, attempt = 1): Promise<string> {
  try {
    const url = known.get(link) ?? (await ask(link));
    known.set(link, url);
    return url;
  } catch (error) {
    if (attempt === ATTEMPTS) throw error;
    return resolve(link, attempt + 1);
  }
}

await forEachPost(async ({ links }, line) => {
  if (links === undefined) return line;
  if (!Array.isArray(links) || links.some((link) => typeof link !== 'string'))
    throw new Error('links must be a list of URLs');
  const resolved: string[] = [];
  for (const link of links) resolved.push(await resolve(link));
  return withField(line, 'resolved', resolved);
});
