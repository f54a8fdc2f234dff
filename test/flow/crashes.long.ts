import { atLeastOnce } from '../../src/laws/flow/at-least-once.ts';
import { prove } from './prove.ts';
import { promising, REDIS } from './survivor.ts';

prove('at-least-once', atLeastOnce, {
  ...promising('at-least-once', REDIS),
  sound: ['sound', 'reconnects', 'drops-after-a-second'],
  faulty: {
    'acknowledges-first': /Killed .* lost 1 message/,
    'acknowledges-after-call': /left its broker and had no output yet.* lost 1 message/,
    'forgets-pending': /Killed .* unacknowledged/,
    'ignores-failed-sends': /Cut off .* lost 1 message/,
  },
});
