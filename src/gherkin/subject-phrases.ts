// How a scenario names what it tests. Both the steps and the specs read it.
import { type Phrase, sentencesOf } from './sentences.ts';

export interface NamedSubject {
  sort: 'stage' | 'pipeline' | 'stages' | 'contract';
  /** For `stages`, names with commas between. For `contract`, its file. */
  name: string;
  formats?: string;
}

export const SUBJECT: Phrase<NamedSubject> = [
  [
    'the {string=links} stage',
    (name) => ({ sort: 'stage', name }),
    'Tests a stage, or the one stage of a contract.',
  ],
  [
    'the {string=social} pipeline',
    (name) => ({ sort: 'pipeline', name }),
    'Tests the stages of a pipeline, joined end to end.',
  ],
  [
    'the stages {string=users, filter}',
    (name) => ({ sort: 'stages', name }),
    'Tests these stages, joined in this order, with no pipeline file.',
  ],
];

export const COMMAND: Phrase<NamedSubject> = [
  [
    'the contract {string=contracts/relay.contract.yaml}, run by:',
    (name) => ({ sort: 'contract', name }),
    'Tests a shell command, run from the current folder, with no stage file.',
  ],
  [
    'the contract {string=contracts/relay.contract.yaml}, with {string=xml} messages, run by:',
    (name, formats) => ({ sort: 'contract', name, formats }),
    'The same in another format: "text", "xml", "xml:ROOT", or one for each end, as in "text,json".',
  ],
];

const SENTENCES = sentencesOf('{subject}', { subject: [...SUBJECT, ...COMMAND] });

export function subjectNamedBy(text: string): NamedSubject | undefined {
  return SENTENCES.flatMap((sentence) => sentence.read(text) ?? [])[0] as NamedSubject | undefined;
}
