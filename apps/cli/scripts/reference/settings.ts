import { SETTINGS } from '@kolmo/server/settings';
import { code, table } from './markdown.ts';

export function settingsPage(): string[] {
  return [
    '# Settings',
    'These are environment variables; an empty one counts as unset. The port and the folders are ' +
      '[options of `kolmo serve`](cli.md#kolmo-serve).',
    table(
      ['variable', 'meaning', 'unset', 'commands'],
      Object.entries(SETTINGS).map(([name, { meaning, unset, commands }]) => [
        code(name),
        meaning,
        unset,
        commands.join(', '),
      ]),
    ),
  ];
}
