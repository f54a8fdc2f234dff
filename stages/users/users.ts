import { forEachPost, withField } from '../posts.ts';

// The address is hard-coded, as in many real stages. Under test, stagecheck leads it to the impersonated directory.
const DIRECTORY = 'https://directory.example/v1';
const profiles = new Map<string, unknown>();

async function lookUp(handle: string): Promise<unknown> {
  const response = await fetch(`${DIRECTORY}/users/${encodeURIComponent(handle)}`);
  const body = await response.text();
  if (!response.ok) throw new Error(`the directory answered ${response.status}`);
  return JSON.parse(body);
}

await forEachPost(async ({ user }, line) => {
  const handle = user?.handle;
  if (typeof handle !== 'string') return line;
  if (!profiles.has(handle)) profiles.set(handle, await lookUp(handle));
  return withField(line, 'profile', profiles.get(handle));
});
