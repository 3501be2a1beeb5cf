import {
  findIssues,
  fitBounds,
  IMAGE_ISSUES,
  MIN_OUTLIER_SCORE,
  scoreOutliers,
  type ImageIssue,
} from '@kolmo/analysis/audit';
import { decodeInspection, inspectionMeasure } from '@kolmo/imaging';
import { withIndex } from '../local/directory-index.js';
import { openDirectory, type ImageDirectory } from '../local/directory.js';
import type { SheetSection } from '../reports/contact-sheet.js';
import { parseView } from '../terminal/options.js';
import { count, printJson, printSkipped, printTable, warn } from '../terminal/output.js';
import type { AuditOptions } from './audit.js';

interface Finding {
  path: string;
  issues: ImageIssue[];
  outlierScore: number;
  outlier: boolean;
  sharpness: number;
  brightness: number;
  information: number;
  capturedAt: string | null;
}

async function auditImages(directory: ImageDirectory): Promise<Finding[]> {
  const features = await directory.load(
    inspectionMeasure,
    directory.images.map(({ id }) => id),
    false,
  );
  const inspections = features.map((feature) => feature && decodeInspection(feature));
  const outlierScores = await withIndex(directory, (index) =>
    scoreOutliers(index, (ids) => Promise.resolve(ids.map((id) => inspections[id - 1]))),
  );
  const images = directory.images.flatMap((image, index) =>
    inspections[index] ? { ...image, ...inspections[index] } : [],
  );
  const bounds = fitBounds(images);
  return images.map((image) => {
    const { id, path, sharpness, brightness, information, capturedAt = null } = image;
    const outlierScore = outlierScores.get(id) ?? 0;
    return {
      path,
      issues: findIssues(image, bounds),
      outlierScore,
      outlier: outlierScore >= MIN_OUTLIER_SCORE,
      sharpness,
      brightness,
      information,
      capturedAt,
    };
  });
}

function describeIssues({ issues, outlier }: Finding): string[] {
  return [...issues, ...(outlier ? ['OUTLIER'] : [])].map((issue) => issue.toLowerCase().replace('_', ' '));
}

/** One section for each issue. An image with several issues is in several. */
function buildSections(directory: ImageDirectory, flagged: readonly Finding[]): SheetSection[] {
  const sources = new Map(directory.images.map(({ path, source }) => [path, source]));
  return [...new Set(flagged.flatMap(describeIssues))].map((issue) => {
    const images = flagged
      .filter((image) => describeIssues(image).includes(issue))
      .map((image) => ({
        path: image.path,
        caption: describeIssues(image).join(', '),
        source: sources.get(image.path)!,
      }));
    return { heading: `${issue}: ${count(images.length, 'image')}`, images };
  });
}

export async function auditDirectory(dir: string, options: AuditOptions): Promise<void> {
  const view = parseView(options);
  const directory = await openDirectory(dir, { view, measures: [inspectionMeasure] });
  const images = await auditImages(directory).finally(() => directory.close());
  const getOrder = ({ issues }: Finding): number =>
    issues.length > 0 ? IMAGE_ISSUES.indexOf(issues[0]) : IMAGE_ISSUES.length;
  const flagged = images
    .filter((image) => describeIssues(image).length > 0)
    .sort((a, b) => getOrder(a) - getOrder(b) || b.outlierScore - a.outlierScore);
  const summary = `${count(flagged.length, 'image')} of ${images.length} flagged.`;
  if (options.json) {
    printJson({ images, skipped: directory.skipped });
  } else {
    printSkipped(directory.skipped);
    if (flagged.length > 0)
      printTable(
        ['issues', 'outlier score', 'path'],
        flagged.map((image) => [describeIssues(image).join(', '), image.outlierScore.toFixed(2), image.path]),
      );
    warn(`${summary} No file was changed.`);
  }
  if (!options.html) return;
  const { writeContactSheet } = await import('../reports/contact-sheet.js');
  const sections = buildSections(directory, flagged);
  await writeContactSheet(options.html, { title: `Audit of ${dir}`, summary, sections, view });
}
