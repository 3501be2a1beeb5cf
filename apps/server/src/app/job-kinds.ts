import { indexJob } from '../modules/administration/index-job.js';
import { rebuildJob, signatureTask } from '../modules/administration/rebuild-job.js';
import { auditJob, inspectionTask } from '../modules/audit/audit-job.js';
import { demoJob } from '../modules/demo/demo-job.js';
import { comparisonJob } from '../modules/duplicates/comparison-job.js';
import { duplicateScan } from '../modules/duplicates/scan-job.js';
import { fingerprintTask, pairTask } from '../modules/duplicates/scan-tasks.js';
import { analysisTask } from '../modules/imports/analyse-files.js';
import { importJob } from '../modules/imports/import-job.js';
import { unzipJob } from '../modules/imports/unzip-job.js';
import { shardLoadTask } from '../modules/indexes/shard-build.js';
import type { JobKind, TaskKind } from '../modules/jobs/kind.js';
import { keypointJob, keypointTask } from '../modules/keypoints/describe-job.js';
import { mapJob } from '../modules/map/map-job.js';
import { runJob } from '../modules/runs/run-job.js';
import { featureTask, rankingTask } from '../modules/runs/tasks.js';
import { scanJob } from '../modules/search/scan-job.js';
import { splitJob } from '../modules/splits/split-job.js';
import { tuningJob } from '../modules/tuning/tuning.js';
import { encodeJob, encodeTask } from '../modules/vectors/encode-job.js';
import type { Services } from '../platform/dependencies/dependencies.js';
import type { JobHandler, TaskHandler } from '../platform/queue/job.js';

export const JOB_KINDS: readonly JobKind[] = [
  importJob,
  unzipJob,
  demoJob,
  rebuildJob,
  indexJob,
  scanJob,
  duplicateScan,
  comparisonJob,
  runJob,
  tuningJob,
  keypointJob,
  auditJob,
  splitJob,
  mapJob,
  encodeJob,
];

export const TASK_KINDS: readonly TaskKind[] = [
  analysisTask,
  featureTask,
  rankingTask,
  keypointTask,
  inspectionTask,
  encodeTask,
  signatureTask,
  fingerprintTask,
  pairTask,
  shardLoadTask,
];

export function bindJobKinds(services: Services): JobHandler[] {
  return JOB_KINDS.map((kind) => ({ name: kind.name, run: (job) => kind.run(services, job) }));
}

export function bindTaskKinds(services: Services): TaskHandler[] {
  return TASK_KINDS.map((kind) => ({ ...kind, open: (job) => kind.open(services, job) }));
}
