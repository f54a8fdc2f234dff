import type { Stage } from '../contract/stage.ts';
import type { Fault } from '../core/fault.ts';
import type { Language } from '../core/finding.ts';

/** Each is tried on the last part of each word of a stage's commands: a program, an image or a source file. */
const SIGNS: Record<Language, RegExp> = {
  go: /^(go|golang(:.*)?)$|\.go$/,
  javascript: /^(node(js|:.*)?|tsx|deno|bun)$|\.[cm]?[jt]s$/,
  jq: /^jq$|\.jq$/,
  php: /^php([\d.]*|:.*)$|\.php$/,
  python: /^python([\d.]*|:.*)$|\.py$/,
};

function isWrittenIn({ command, build = '' }: Stage, language: Language): boolean {
  // Quoted text is a script or an argument, whose words name no program.
  const text = [...Object.values(command), build].join(' ').replace(/'[^']*\s[^']*'|"[^"]*\s[^"]*"/g, ' ');
  return text.split(/[\s;|&()'"]+/).some((word) => SIGNS[language].test(word.replace(/.*\//, '')));
}

/** The fault's usual cause, with the advice for a language only if the stage at fault is written in it. */
export function causeFor({ cause, causeIn = {}, facts }: Fault, stages: Stage[]): string | undefined {
  const blamed = stages.filter(({ name }) =>
    facts.some(([label, text]) => label === 'stage' && text === name),
  );
  const advice = Object.entries(causeIn).flatMap(([language, text]) =>
    (blamed.length > 0 ? blamed : stages).some((stage) => isWrittenIn(stage, language as Language))
      ? [text]
      : [],
  );
  return [cause ?? [], advice].flat().join(' ') || undefined;
}
