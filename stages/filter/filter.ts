import { forEachPost } from '../posts.ts';

await forEachPost(({ lang = 'en' }, line) => (lang === 'en' ? line : undefined));
