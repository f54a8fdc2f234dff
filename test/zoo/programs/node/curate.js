import { run } from './stage.js';

const curate = {
  hasWork: (post) => 'lang' in post,
  wants: (post) => post.lang === 'en' || post.lang === 'de',
  work(post) {
    return this.wants(post) ? [post] : [];
  },
};

const WANTED = /en|de/g;

await run(curate, {
  // Judges posts that state no language too, which must pass.
  'drops-unlabelled': { hasWork: () => true },
  // A pattern with the g flag starts where its last match ended.
  'global-regexp': { wants: (post) => WANTED.test(post.lang) },
  // Samples by chance, not by a hash.
  'samples-at-random': { wants: () => Math.random() < 0.5 },
  // Lets pinned posts through, whatever their language.
  'spares-pinned': {
    wants(post) {
      return post.pinned === true || super.wants(post);
    },
  },
});
