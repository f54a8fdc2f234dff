/** Caches each result for as long as its argument is alive. */
export function memo<Subject extends object, Answer>(
  work: (subject: Subject) => Answer,
): (subject: Subject) => Answer {
  const answers = new WeakMap<Subject, Answer>();
  return (subject) => {
    const known = answers.get(subject);
    if (known !== undefined || answers.has(subject)) return known as Answer;
    const answer = work(subject);
    answers.set(subject, answer);
    return answer;
  };
}

/** The same, for each subject and plain key, such as a seed. Past `mostKeys`, the oldest result is forgotten. */
export function memoByKey<Subject extends object, Key extends string | number, Answer>(
  work: (subject: Subject, key: Key) => Answer,
  mostKeys = Infinity,
): (subject: Subject, key: Key) => Answer {
  const answersFor = memo((_: Subject) => new Map<Key, Answer>());
  return (subject, key) => {
    const answers = answersFor(subject);
    if (!answers.has(key)) answers.set(key, work(subject, key));
    if (answers.size > mostKeys) answers.delete(answers.keys().next().value as Key);
    return answers.get(key) as Answer;
  };
}

/** The same, for each pair, as long as both live. */
export function memoByPair<First extends object, Second extends object, Answer>(
  work: (first: First, second: Second) => Answer,
): (first: First, second: Second) => Answer {
  const workFor = memo((first: First) => memo((second: Second) => work(first, second)));
  return (first, second) => workFor(first)(second);
}
