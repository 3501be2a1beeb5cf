import { MAX_FILE_BYTES } from '@kolmo/imaging';
import { invalidInput } from '../../platform/common/errors.js';
import { checkParameters, parseJsonParameter } from '../../platform/http/files.js';
import { defineUpload } from '../collections/file-routes.js';
import { toImageJson } from '../images/image-json.js';
import { withReceivedFile } from '../images/received-file.js';
import { putImage } from './put.js';

function parseLabelsParameter(value: unknown): string[] | undefined {
  if (value === undefined || (Array.isArray(value) && value.every((item) => typeof item === 'string')))
    return value;
  throw invalidInput('Expected a JSON list of strings for "labels", such as ["cat"].');
}

/** `putImage`, with the file as the body. */
export const imageRoute = defineUpload('image', { role: 'curator', maxBytes: MAX_FILE_BYTES }, (request) => {
  const { context, collection, query } = request;
  checkParameters(query, ['key', 'labels', 'metadata']);
  if (query.key === undefined) throw invalidInput('Add "&key=KEY" to the URL.');
  const input = {
    key: query.key,
    labels: parseLabelsParameter(parseJsonParameter(query, 'labels')),
    metadata: parseJsonParameter(query, 'metadata'),
  };
  return withReceivedFile(request, async (file) =>
    toImageJson(context, await putImage(context, collection, { ...input, file })),
  );
});
