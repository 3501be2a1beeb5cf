import { type Annotation, getField, getList, getText } from './annotation-fields.js';
import { quoteText } from './cells.js';
import { createTableError } from './table.js';

/** Object detection, keypoint and panoptic files: https://cocodataset.org/#format-data. Undefined for other JSON. */
export function readCoco(root: unknown): Annotation[] | undefined {
  if (
    Array.isArray(root) &&
    ['image_id', 'category_id', 'bbox'].every((name) => getField(root[0], name) !== undefined)
  )
    throw createTableError(
      'This is a list of COCO results, which names no files or classes. Use an annotation file.',
    );
  if (!['images', 'annotations'].every((name) => Array.isArray(getField(root, name)))) return undefined;
  const categories = new Map(
    getList(root, 'categories').map((entry) => [getText(entry, 'id'), getText(entry, 'name')]),
  );
  if (categories.size === 0)
    throw createTableError(
      'This COCO file has no "categories", as a file of captions has none. Export object annotations.',
    );
  const images = new Map<string, { file: string; labels: string[] }>();
  for (const image of getList(root, 'images')) {
    const id = getText(image, 'id');
    if (images.has(id))
      throw createTableError(`Two COCO images have the id ${quoteText(id)}. Give each its own.`);
    images.set(id, { file: getText(image, 'file_name') || getText(image, 'coco_url'), labels: [] });
  }
  for (const [index, annotation] of getList(root, 'annotations').entries()) {
    const lookUp = <Value>(entries: Map<string, Value>, object: unknown, field: string): Value => {
      const value = entries.get(getText(object, field));
      if (value) return value;
      throw createTableError(
        `COCO annotation ${index + 1} has the ${field} ${quoteText(getText(object, field))}, which the file does not define. Export it again.`,
      );
    };
    const { labels } = lookUp(images, annotation, 'image_id');
    for (const object of getField(annotation, 'segments_info')
      ? getList(annotation, 'segments_info')
      : [annotation])
      labels.push(lookUp(categories, object, 'category_id'));
  }
  return [...images.values()];
}
