/** Works out each answer once, and keeps it for as long as its subject lives. */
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

/** The same, for each subject and seed. */
export function memoBySeed<Subject extends object, Answer>(
  work: (subject: Subject, seed: number) => Answer,
): (subject: Subject, seed: number) => Answer {
  const answersFor = memo((_: Subject) => new Map<number, Answer>());
  return (subject, seed) => {
    const answers = answersFor(subject);
    if (!answers.has(seed)) answers.set(seed, work(subject, seed));
    return answers.get(seed) as Answer;
  };
}
