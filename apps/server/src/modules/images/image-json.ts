import { parseExactJson } from '../../platform/common/exact-json.js';
import type { Context } from '../../platform/graphql/context.js';
import { getRenditionUrl } from './rendition-url.js';
import type { Image } from './repository.js';

/** An image in the response of a file route, with the field names of GraphQL's `Image`. */
export function toImageJson(context: Context, image: Image): object {
  const { key, labels, hash, width, height, byteSize, format, metadataJson } = image;
  return {
    ...{ key, labels, hash, width, height, byteSize, format },
    metadata: parseExactJson(metadataJson ?? 'null'),
    thumbnailUrl: getRenditionUrl(context, image, 'thumbnail'),
    previewUrl: getRenditionUrl(context, image, 'preview'),
  };
}
