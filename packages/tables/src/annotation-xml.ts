/** Pascal VOC annotations and XMP keywords. Each document describes one image. */
import { parseXml, type XmlElement } from '@rgrove/parse-xml';
import { createTableError } from './table.js';

export interface XmlAnnotation {
  readonly format: 'voc' | 'xmp';
  /** The image's name, if the document states it. */
  readonly file?: string;
  readonly labels: string[];
}

function getLocalName({ name }: XmlElement): string {
  return name.slice(name.indexOf(':') + 1).toLowerCase();
}

function listChildren(parent: XmlElement, localName?: string): XmlElement[] {
  return parent.children.filter(
    (child): child is XmlElement =>
      'attributes' in child && (!localName || getLocalName(child) === localName),
  );
}

function selectPath(root: XmlElement, ...localNames: (string | undefined)[]): XmlElement[] {
  return localNames.reduce(
    (elements, name) => elements.flatMap((element) => listChildren(element, name)),
    [root],
  );
}

function getTexts(elements: readonly XmlElement[]): string[] {
  return elements.map(({ text }) => text.trim()).filter((text) => text !== '');
}

/** Returns undefined for well-formed XML of another kind. */
export function readXmlAnnotation(text: string): XmlAnnotation | undefined {
  let root: XmlElement;
  try {
    root = parseXml(text.trim(), { ignoreUndefinedEntities: true }).root!;
  } catch (error) {
    throw createTableError(`The file is not valid XML: ${(error as Error).message.split('\n')[0]}.`);
  }
  const rootName = getLocalName(root);
  // The parts of an object, such as a person's head, are not classes of their own.
  if (rootName === 'annotation')
    return {
      format: 'voc',
      file: getTexts(selectPath(root, 'filename')).at(0),
      labels: getTexts(selectPath(root, 'object', 'name')),
    };
  if (rootName === 'annotations' && listChildren(root, 'image').length > 0)
    throw createTableError('This is CVAT XML, which Kolmo does not read. Export COCO, Pascal VOC or YOLO.');
  if (!['xmpmeta', 'xapmeta', 'rdf'].includes(rootName)) return undefined;
  const descriptions = rootName === 'rdf' ? listChildren(root) : selectPath(root, 'rdf', 'description');
  // Keywords are the items of dc:subject, in a Bag or a Seq.
  const items = descriptions.flatMap((description) => selectPath(description, 'subject', undefined, 'li'));
  return { format: 'xmp', labels: getTexts(items) };
}
