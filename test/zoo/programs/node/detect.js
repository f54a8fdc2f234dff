import { run } from './stage.js';

await run({
  hasWork: (post) => typeof post.text === 'string',
  work: (post) => [{ ...post, lang: /^[ -~]*$/.test(post.text) ? 'en' : 'und' }],
});
