/** The API: every module's GraphQL fields, and the file routes. */
import '../modules/administration/graphql.js';
import '../modules/administration/index-graphql.js';
import '../modules/audit/graphql.js';
import { backupRoute } from '../modules/backup/route.js';
import '../modules/collections/graphql.js';
import '../modules/demo/graphql.js';
import { comparisonRoute } from '../modules/duplicates/comparison-export.js';
import '../modules/duplicates/comparison-graphql.js';
import { duplicatesRoute } from '../modules/duplicates/export.js';
import '../modules/duplicates/graphql.js';
import '../modules/duplicates/variant-graphql.js';
import '../modules/gallery/graphql.js';
import '../modules/history/graphql.js';
import '../modules/images/graphql.js';
import '../modules/images/rendition-graphql.js';
import '../modules/imports/graphql.js';
import { archiveRoute, reportRoute } from '../modules/imports/routes.js';
import '../modules/jobs/control-graphql.js';
import '../modules/jobs/graphql.js';
import '../modules/keys/graphql.js';
import '../modules/keys/session-graphql.js';
import { classDirectoriesRoute } from '../modules/labels/class-export.js';
import { groundTruthRoutes } from '../modules/labels/export.js';
import '../modules/labels/graphql.js';
import '../modules/labels/group-queries-graphql.js';
import '../modules/labels/import-graphql.js';
import '../modules/labels/relevance-graphql.js';
import '../modules/map/graphql.js';
import '../modules/monitoring/graphql.js';
import '../modules/runs/answers-graphql.js';
import { runDownloadRoute } from '../modules/runs/downloads.js';
import '../modules/runs/graphql.js';
import '../modules/runs/results-graphql.js';
import '../modules/runs/start-graphql.js';
import '../modules/search/graphql.js';
import '../modules/search/measures-graphql.js';
import { createSimilarRoute } from '../modules/search/route.js';
import '../modules/suggestions/classify-graphql.js';
import { splitTableRoute } from '../modules/splits/export.js';
import '../modules/splits/graphql.js';
import '../modules/suggestions/clusters-graphql.js';
import '../modules/suggestions/graphql.js';
import '../modules/trash/graphql.js';
import '../modules/tuning/graphql.js';
import '../modules/uploads/graphql.js';
import { imageRoute } from '../modules/uploads/route.js';
import { vectorsRoute } from '../modules/vectors/export.js';
import '../modules/vectors/graphql.js';
import { vectorImportRoute } from '../modules/vectors/import-route.js';
import '../modules/watching/graphql.js';
import { builder } from '../platform/graphql/builder.js';
import { requireStorableArguments } from '../platform/graphql/storable-arguments.js';
import type { FileRoute } from '../platform/http/files.js';

export const schema = requireStorableArguments(builder.toSchema());

export const FILE_ROUTES: readonly FileRoute[] = [
  archiveRoute,
  backupRoute,
  classDirectoriesRoute,
  duplicatesRoute,
  comparisonRoute,
  ...groundTruthRoutes,
  imageRoute,
  reportRoute,
  runDownloadRoute,
  createSimilarRoute(schema),
  splitTableRoute,
  vectorImportRoute,
  vectorsRoute,
];
