import { VECTOR_METRICS, type VectorMetric } from '@kolmo/distance';
import { invalidInput } from '../../platform/common/errors.js';
import { LIMITS } from '../../platform/common/limits.js';
import { checkParameters, parseFlag, readBody } from '../../platform/http/files.js';
import { defineUpload } from '../collections/file-routes.js';
import { parseSetName } from '../features/vector-repository.js';
import { importVectors } from './import-vectors.js';

function parseMetric(text: string | undefined): VectorMetric | undefined {
  const metric = VECTOR_METRICS.find((name) => name === text?.toLowerCase());
  if (metric || text === undefined) return metric;
  throw invalidInput(`Expected ${VECTOR_METRICS.join(' or ')} for "metric", but received "${text}".`);
}

/** `importVectors`, with a file that names its images as the body. */
export const vectorImportRoute = defineUpload(
  'vectors',
  { role: 'curator', maxBytes: LIMITS.requestBytes },
  async (request) => {
    const { context, collection, query } = request;
    checkParameters(query, ['set', 'metric', 'overwrite']);
    const options = {
      setName: parseSetName(query.set),
      metric: parseMetric(query.metric),
      overwrite: parseFlag(query, 'overwrite', false),
    };
    const { imported, replaced, unknownKeys } = await readBody(request, (bytes) =>
      importVectors(context.services, collection, { name: 'The file', bytes }, options),
    );
    return { imported, replaced, unknownKeys };
  },
);
