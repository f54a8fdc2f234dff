/** The real stdout, captured before `divert-stdout.ts` can redirect it. */
export const writeStdout: typeof process.stdout.write = process.stdout.write.bind(process.stdout);

export function printJson(document: object): void {
  writeStdout(`${JSON.stringify(document, null, 2)}\n`);
}
