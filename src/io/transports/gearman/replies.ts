import type { Reply } from '../transport.ts';
import { argumentsOf, PACKET, typeOf } from './protocol.ts';

interface Job {
  /** More than one, when the server has merged jobs that have the same unique id. */
  senders: ((reply: Reply) => void)[];
  pieces: Buffer[];
  /** The server sends each packet once for each sender. */
  repeatsDue: number;
}

const { WORK_STATUS, WORK_DATA, WORK_WARNING, WORK_COMPLETE, WORK_FAIL, WORK_EXCEPTION } = PACKET;
const JOB_UPDATES: unknown[] = [
  WORK_STATUS,
  WORK_DATA,
  WORK_WARNING,
  WORK_COMPLETE,
  WORK_FAIL,
  WORK_EXCEPTION,
];

/** Assembles workers' packets into replies to foreground jobs. */
export class Replies {
  private readonly jobs = new Map<string, Job>();

  expect(handle: string, replied: (reply: Reply) => void): void {
    const job = this.jobs.get(handle) ?? { senders: [], pieces: [], repeatsDue: 0 };
    job.senders.push(replied);
    this.jobs.set(handle, job);
  }

  /** Gives whether the frame was about a job. */
  readonly overhear = (frame: Buffer): boolean => {
    const type = typeOf(frame);
    if (!JOB_UPDATES.includes(type)) return false;
    const [[handle = ''], bytes] = argumentsOf(frame, 1);
    const job = this.jobs.get(handle);
    if (!job || type === WORK_STATUS || job.repeatsDue-- > 0) return true;
    job.repeatsDue = job.senders.length - 1;
    if (type === WORK_DATA) job.pieces.push(bytes);
    else for (const replied of job.senders) replied(replyOf(type, job.pieces, bytes));
    if (type !== WORK_DATA && type !== WORK_WARNING) this.jobs.delete(handle);
    return true;
  };
}

/** A warning is no part of the result, so it goes by itself to where failures go. */
function replyOf(type: number | undefined, pieces: Buffer[], last: Buffer): Reply {
  if (type === WORK_WARNING) return { bytes: last, failure: 'a warning' };
  if (type === WORK_COMPLETE) return { bytes: Buffer.concat([...pieces, last]) };
  if (type === WORK_FAIL) return { bytes: Buffer.concat(pieces), failure: 'the job failed' };
  const lineEnd = pieces.length > 0 ? [Buffer.from('\n')] : [];
  return { bytes: Buffer.concat([...pieces, ...lineEnd, last]), failure: 'an exception' };
}
