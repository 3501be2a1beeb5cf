import { createRequire } from 'node:module';
import { delimiter } from 'node:path';
import { loadMeasureFiles } from '@kolmo/distance/measure-files';
import { setting, SETTINGS } from '@kolmo/server/settings';
import { Command, Help } from 'commander';
import { registerAudit } from './commands/audit.js';
import { registerBackup } from './commands/backup.js';
import { registerClassify } from './commands/classify.js';
import { registerDistance } from './commands/distance.js';
import { registerDuplicates } from './commands/duplicates.js';
import { registerEval } from './commands/eval/command.js';
import { registerImport } from './commands/import/command.js';
import { registerKeys } from './commands/keys.js';
import { registerMeasures } from './commands/measures.js';
import { registerSearch } from './commands/search.js';
import { registerServe } from './commands/serve.js';
import { registerSplit } from './commands/split.js';
import { registerWorker } from './commands/worker.js';
import { collectPaths, userPath } from './terminal/user-path.js';

const { version } = createRequire(import.meta.url)('../../../package.json') as { version: string };

/** The `kolmo` command. Its help and docs/reference/cli.md are both made from it. */
export function createProgram(): Command {
  const program = new Command('kolmo')
    .description('Find images that look like an example, with no trained model.')
    .version(version)
    .option('--measure-file <file>', 'a JavaScript file with measures of your own (repeatable)', collectPaths)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride()
    // Before the command reads its own options, which may name these measures.
    .hook('preSubcommand', (root) => loadMeasureFiles(measureFiles(root)));

  // Each command imports what is heavy only when it runs, so that all of them start quickly.
  registerServe(program);
  registerWorker(program);
  registerSearch(program);
  registerClassify(program);
  registerDistance(program);
  registerEval(program);
  registerImport(program);
  registerDuplicates(program);
  registerAudit(program);
  registerSplit(program);
  registerKeys(program);
  registerBackup(program);
  registerMeasures(program);

  for (const command of program.commands) command.addHelpText('after', () => environmentHelp(command));
  return program;
}

function measureFiles(program: Command): string[] {
  const { measureFile = [] } = program.opts<{ measureFile?: string[] }>();
  const listed = setting('KOLMO_MEASURE_FILES')?.split(delimiter).filter(Boolean) ?? [];
  return [...listed.map(userPath), ...measureFile];
}

function environmentHelp(command: Command): string {
  const heeded = Object.entries(SETTINGS).filter(([, { commands }]) => commands.includes(command.name()));
  const help = Object.assign(new Help(), { helpWidth: process.stdout.columns ?? 80 });
  const width = Math.max(...heeded.map(([name]) => name.length));
  const items = heeded.map(([name, { meaning, unset }]) =>
    help.formatItem(name, width, `${meaning} (unset: ${unset})`, help),
  );
  return ['\nEnvironment:', ...items].join('\n');
}
