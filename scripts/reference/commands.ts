// docs/reference/commands.md, from what `stagecheck help` prints.
import { COMMAND_HELP } from '../../src/cli/command-help.ts';
import { commandLine } from '../../src/cli/command-line.ts';
import { withoutMargin } from '../../src/core/without-margin.ts';
import { page, table } from './page.ts';

function commandBlocks(command) {
  const help = command.createHelp();
  const options = command.options.filter(({ hidden }) => !hidden);
  const rows = [
    ...command.registeredArguments.map((each) => [each.name(), each.description]),
    ...options.map((each) => [each.flags, help.optionDescription(each)]),
  ].flatMap(([name, meaning]) => (meaning ? [[`\`${name}\``, meaning]] : []));
  return [
    `## \`${command.name()}\``,
    `Usage: <code>${help.commandUsage(command).replaceAll('<', '&lt;')}</code>`,
    withoutMargin(COMMAND_HELP[command.name()]),
    table(['Argument', 'Meaning'], rows),
  ];
}

export function commandsPage() {
  const { commands } = commandLine([]);
  return page('Commands', [
    '`stagecheck help COMMAND` prints the same text. Every command exits with 0 if all held, 1 if something broke, and 2 if it could not tell. See [verdicts and reports](reports.md).',
    commands.map((each) => `- [\`${each.name()}\`](#${each.name()}): ${each.description()}`).join('\n'),
    ...commands.flatMap(commandBlocks),
  ]);
}
