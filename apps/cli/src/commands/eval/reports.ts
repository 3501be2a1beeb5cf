import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KolmoError } from '@kolmo/core';
import {
  renderQrels,
  renderReport,
  type Report,
  REPORT_FORMATS,
  type ReportFormat,
  type Setup,
  trecFileName,
} from '@kolmo/evaluation';
import { warn } from '../../terminal/output.js';

/** Beyond this many relevant pairs, qrels would dwarf the other reports. */
const MAX_QRELS = 2_000_000;

function unwritable(dir: string): (error: Error) => never {
  return (error) => {
    throw new KolmoError(
      'UNWRITABLE',
      `Cannot write reports into ${dir} (${error.message}). Choose another folder for --out.`,
    );
  };
}

/** Called before the run, so that a wrong folder costs no result. */
export async function prepareFolder(dir: string): Promise<void> {
  await mkdir(dir, { recursive: true }).catch(unwritable(dir));
}

/** Writes every format, with a TREC run for each measure and the qrels that score them. */
export async function writeReports(dir: string, report: Report, setup: Setup): Promise<void> {
  const write = (name: string, content: string | AsyncIterable<string>): Promise<void> =>
    writeFile(join(dir, name), content).catch(unwritable(dir));
  for (const [format, { file }] of Object.entries(REPORT_FORMATS)) {
    if (format !== 'trec') await write(file, await renderReport(report, format as ReportFormat));
  }
  for (const { measure } of report.scores) {
    await write(trecFileName(measure), await renderReport(report, 'trec', { measure }));
  }
  const pairs = report.scores[0].relevant.reduce((sum, relevant) => sum + relevant, 0);
  if (pairs <= MAX_QRELS) await write('qrels.txt', renderQrels(setup));
  else
    warn(
      `qrels.txt would have ${pairs.toLocaleString('en')} lines and was not written. --format qrels prints it.`,
    );
  warn(`Wrote the reports into ${dir}.`);
}
