// What this process is busy with, so that a run that has been quiet can say so.

/** From the widest to the narrowest, as they are told. */
const TOPICS = ['command', 'subject', 'law', 'search', 'run', 'wait', 'person'] as const;

type Topic = (typeof TOPICS)[number];

const live = new Set<{ topic: Topic; text: string }>();
let listener: ((description: string | undefined) => void) | undefined;

/** `onChange` gets undefined while a person is being asked, who must not be interrupted. */
export function watchActivity(onChange: NonNullable<typeof listener>): void {
  listener = onChange;
}

/** The activity lasts until the returned function is called. */
export function beginActivity(topic: Topic, text: string): () => void {
  if (!listener) return () => {};
  const activity = { topic, text };
  live.add(activity);
  listener(describe());
  return () => {
    live.delete(activity);
    listener?.(describe());
  };
}

export async function during<T>(topic: Topic, text: string, work: () => Promise<T>): Promise<T> {
  const end = beginActivity(topic, text);
  try {
    return await work();
  } finally {
    end();
  }
}

/** Where activities overlap, the latest of each topic stands for all. */
function describe(): string | undefined {
  const latest = new Map([...live].map(({ topic, text }) => [topic, text]));
  return latest.has('person') ? undefined : TOPICS.flatMap((topic) => latest.get(topic) ?? []).join(', ');
}
