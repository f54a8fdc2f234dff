import { lazily, type Transport } from '../transport.ts';

export const file: Transport = {
  name: 'file',
  title: 'a file',
  about: `
    \`\${input.name}\`, \`\${output.name}\` and \`\${errors.name}\` are paths in a temporary folder, with
    one message on each line. The input exists when the stage starts. An output that the stage never creates
    counts as empty.

    - By default the stage is a batch job: it starts once its input is complete, and its output is read when
      it exits.
    - With \`stop: signal\` it is a daemon that follows its input. Read from the top, as \`tail -n +1 -f\`
      does. Its output may only grow: rotation is not followed, and changing what was written breaks
      \`conforms\`.
    - In \`pipe\`, the URL is \`file:///PATH\`. A target is appended to, and synced before a message is
      acknowledged.`,
  isPath: true,
  isStream: true,
  open: lazily(() => import('./channel.ts')),
};
