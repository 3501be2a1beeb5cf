import type { Command } from 'commander';
import { addViewOptions, createHtmlOption, type ViewOptions } from '../terminal/options.js';

export interface AuditOptions extends ViewOptions {
  html?: string;
  json?: boolean;
}

export function registerAudit(program: Command): void {
  const command = program
    .command('audit')
    .description(
      'list the blurry, dark, bright, empty, odd-sized and outlying images of a directory; no file is changed',
    )
    .argument('<dir>', 'the directory to audit, with its sub-directories')
    .addOption(createHtmlOption())
    .option('--json', 'print JSON, with every image and its scores');
  addViewOptions(command).action(async (dir: string, options: AuditOptions) => {
    await (await import('./audit-directory.js')).auditDirectory(dir, options);
  });
}
