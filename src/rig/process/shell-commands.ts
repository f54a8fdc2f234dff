const WORD = String.raw`(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\{[^}]*\}|\$\(\(.*?\)\)|[^\s'"\\;&|()<>\x60])+`;
const TOKEN = new RegExp(
  String.raw`#[^\n]*|\\\n|(?<redirection>\d*[<>]+&? *)?(?<word>${WORD})|(?<separator>[;&|()\x60\n])`,
  'gs',
);
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;
const SUBSTITUTION = /\$\((?!\()(.*)\)|`(.*)`/s;

/** The simple commands of a shell script, each as its words without their quotes. Nothing is expanded. */
export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  const substituted: string[][] = [];
  for (const { groups: { redirection, word, separator } = {} } of script.matchAll(TOKEN)) {
    if (separator) commands.push([]);
    if (word === undefined) continue;
    if (!redirection) commands.at(-1)?.push(word.replace(QUOTED, '$1$2$3'));
    const expanded = word.replace(QUOTED, (whole) => (whole.startsWith('"') ? whole.slice(1, -1) : ''));
    const [, inParentheses, inBackticks] = SUBSTITUTION.exec(expanded) ?? [];
    const inner = inParentheses ?? inBackticks;
    if (inner) substituted.push(...simpleCommands(inner));
  }
  return [...commands, ...substituted].filter((words) => words.length > 0);
}
