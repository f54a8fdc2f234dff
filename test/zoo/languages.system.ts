// For each other language, its first sound stage and its first faulty one, and the laws that no stage in Node breaks.
import { proveFaulty, proveSound } from './prove.ts';
import { FAULTY, firstOfEach, SOUND } from './zoo.ts';

const isForeign = ({ needs }) => needs.length > 0;
const languageOf = ({ name }) => name.split('/')[0];
const brokenInNode = FAULTY.filter((each) => !isForeign(each)).flatMap(({ laws }) => laws);
const ofOtherLaws = FAULTY.filter(({ laws }) => !brokenInNode.includes(laws[0]));

proveSound(firstOfEach(SOUND.filter(isForeign), languageOf));
proveFaulty([
  ...new Set([
    ...firstOfEach(FAULTY.filter(isForeign), languageOf),
    ...firstOfEach(ofOtherLaws, ({ laws }) => laws[0]),
  ]),
]);
