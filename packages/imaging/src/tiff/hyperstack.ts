/** Which IFD holds which channel of which page, by the ImageDescription that OME, ImageJ or tifffile wrote. */
import type { XmlElement } from '@rgrove/parse-xml';

/** For each page, the IFD index of each channel. The pages are the depths and time points of one subject. */
export type Series = number[][];

interface PlaneOrder {
  readonly channelCount: number;
  /** The number of consecutive planes that have the same channel. */
  readonly channelStride: number;
}

/** Groups `[plane index, IFD index]` pairs by page. Pages that lack a channel of the first page are left out. */
function groupPlanes(
  planes: Iterable<[number, number]>,
  { channelCount, channelStride }: PlaneOrder,
): Series {
  const pages = new Map<number, number[]>();
  for (const [plane, ifd] of [...planes].sort(([a], [b]) => a - b)) {
    const page = Math.floor(plane / (channelStride * channelCount)) * channelStride + (plane % channelStride);
    pages.getOrInsert(page, []).push(ifd);
  }
  const series = [...pages.values()];
  return series.filter(({ length }) => length === series[0].length);
}

function multiplyAll(sizes: readonly number[]): number {
  return sizes.reduce((product, size) => product * size, 1);
}

function listChildren(parent: XmlElement, localName: string): XmlElement[] {
  return parent.children.filter(
    (child): child is XmlElement => 'attributes' in child && child.name.split(':').at(-1) === localName,
  );
}

/** Follows the TiffData elements of one Pixels element. A data set may span files, which their UUIDs tell apart. */
function readOmeSeries(pixels: XmlElement, fileUuid: string | undefined, unusedIfds: Set<number>): Series {
  const { attributes } = pixels;
  const samplesPerPixel = Number(listChildren(pixels, 'Channel').at(0)?.attributes.SamplesPerPixel ?? 1);
  const axes = [...(attributes.DimensionOrder ?? 'XYZCT').slice(2, 5)];
  const sizes = axes.map((axis) => Number(attributes[`Size${axis}`]) / (axis === 'C' ? samplesPerPixel : 1));
  const getStride = (axis: string): number => multiplyAll(sizes.slice(0, axes.indexOf(axis)));
  const planeCount = multiplyAll(sizes);
  const planes = new Map<number, number>();
  for (const tiffData of listChildren(pixels, 'TiffData')) {
    const uuid = listChildren(tiffData, 'UUID').at(0)?.text.trim();
    if (uuid && fileUuid && uuid !== fileUuid) continue;
    const { IFD, PlaneCount, NumPlanes, ...start } = tiffData.attributes as Partial<Record<string, string>>;
    const first = axes.reduce((sum, axis) => sum + Number(start[`First${axis}`] ?? 0) * getStride(axis), 0);
    const count = Math.min(planeCount - first, Number(PlaneCount ?? NumPlanes ?? (IFD ? 1 : Infinity)));
    for (let index = 0; index < count && unusedIfds.delete(Number(IFD ?? 0) + index); index++)
      planes.set(first + index, Number(IFD ?? 0) + index);
  }
  return groupPlanes(planes, { channelCount: sizes[axes.indexOf('C')], channelStride: getStride('C') });
}

async function readOme(description: string, ifdCount: number): Promise<Series[]> {
  const { parseXml } = await import('@rgrove/parse-xml');
  const root = parseXml(description, { ignoreUndefinedEntities: true }).root!;
  const unusedIfds = new Set(Array(ifdCount).keys());
  return listChildren(root, 'Image')
    .flatMap((image) => listChildren(image, 'Pixels'))
    .map((pixels) => readOmeSeries(pixels, root.attributes.UUID, unusedIfds))
    .filter((series) => series.length > 0);
}

/** tifffile writes JSON with the array's shape, and optionally a letter for each axis. */
function readShapedOrder(description: string): PlaneOrder {
  const { shape, axes = '' } = JSON.parse(description) as { shape: number[]; axes?: string };
  const channelAxis = axes.indexOf('C');
  if (channelAxis < 0 || channelAxis > axes.indexOf('Y')) return { channelCount: 1, channelStride: 1 };
  return {
    channelCount: shape[channelAxis],
    channelStride: multiplyAll(shape.slice(channelAxis + 1, axes.indexOf('Y'))),
  };
}

/**
 * The series that `description` declares, or none if it declares no stack or is malformed. `pageIfds` are the indices
 * of the full-resolution IFDs among all `ifdCount`.
 */
export async function readDeclaredSeries(
  description: string,
  pageIfds: readonly number[],
  ifdCount: number,
): Promise<Series[]> {
  try {
    if (/<(\w+:)?OME[\s>]/.test(description)) return await readOme(description, ifdCount);
    if (description.startsWith('{') && description.includes('"shape":'))
      return [groupPlanes(pageIfds.entries(), readShapedOrder(description))];
  } catch {
    return [];
  }
  if (!description.startsWith('ImageJ=')) return [];
  const channelCount = Number(/^channels=(\d+)/m.exec(description)?.[1]) || 1;
  return [groupPlanes(pageIfds.entries(), { channelCount, channelStride: 1 })];
}
