/** Groups the IFDs of a TIFF into pages. */
import type { Encoded, Stack } from '../formats/encoded.js';
import {
  isAuxiliary,
  isSingleDirectoryStack,
  listDirectories,
  TAG,
  type TiffDirectory,
} from '../formats/tiff-structure/directory.js';
import { readLayout } from '../formats/tiff-structure/layout.js';
import { MAX_PAGES } from '../base/limits.js';
import { readDeclaredSeries } from './hyperstack.js';
import { openPage } from './page.js';

const SAMPLE_TYPE_TAGS = [
  TAG.imageWidth,
  TAG.imageLength,
  TAG.bitsPerSample,
  TAG.samplesPerPixel,
  TAG.photometric,
  TAG.extraSamples,
];
/** The bit of NewSubfileType for one page of a multi-page document. */
const DOCUMENT_PAGE_BIT = 0b10;

function haveSameType([first, ...others]: readonly TiffDirectory[]): boolean {
  const describeType = (directory: TiffDirectory): string =>
    [
      ...SAMPLE_TYPE_TAGS.map((tag) => directory.getNumber(tag, -1)),
      directory.getNumber(TAG.sampleFormat, 1),
    ].join();
  const type = describeType(first);
  return others.every((directory) => describeType(directory) === type);
}

/** For a file that does not declare a stack: grey pages that have deep samples, or have 8 bits and are not numbered as a document's. */
function isInstrumentData(directory: TiffDirectory): boolean {
  const bitDepth = directory.getNumber(TAG.bitsPerSample, 1);
  const isDocument =
    directory.hasTag(TAG.pageNumber) ||
    (directory.getNumber(TAG.newSubfileType, 0) & DOCUMENT_PAGE_BIT) !== 0;
  const isGrey = directory.getNumber(TAG.samplesPerPixel, 1) === 1 && !directory.hasTag(TAG.colorMap);
  return isGrey && (bitDepth > 8 || (bitDepth === 8 && !isDocument));
}

export interface TiffPages extends Stack {
  /** The IFD of the first page. Pyramid levels, thumbnails and masks do not count as pages. */
  readonly first: TiffDirectory;
  readonly isFirstInChain: boolean;
  /** False if the file has full-resolution images that are unreadable or belong to no page. */
  readonly isComplete: boolean;
}

export async function readPages(file: Buffer): Promise<TiffPages> {
  const { directories, isComplete } = listDirectories(file, MAX_PAGES);
  const pageIfds = [...directories.keys()].filter((index) => !isAuxiliary(directories[index]));
  const first = directories[pageIfds.at(0) ?? 0];
  // TIFF/EP stores the full-resolution image in a SubIFD of the thumbnail.
  const hasHiddenPages =
    pageIfds.length === 0
      ? first.hasTag(TAG.subIfds)
      : pageIfds.length === 1 && isSingleDirectoryStack(first);
  const description = first.getBytes(TAG.imageDescription)?.toString().split('\0', 1)[0] ?? '';
  const declared =
    pageIfds.length > 1 ? await readDeclaredSeries(description, pageIfds, directories.length) : [];
  const getDirectories = (ifds: readonly number[]): TiffDirectory[] => ifds.map((ifd) => directories[ifd]);
  const canCompose = (planes: readonly TiffDirectory[]): boolean =>
    haveSameType(planes) && planes[0].getNumber(TAG.samplesPerPixel, 1) === 1;
  // The planes of a page are channels only if each is grey. Otherwise each is a page of its own.
  const series = (declared.length > 0 ? declared : [pageIfds.map((ifd) => [ifd])]).map((pages) =>
    pages
      .map(getDirectories)
      .flatMap((planes) => (canCompose(planes) ? [planes] : planes.map((plane) => [plane]))),
  );
  const pages = series.flat();
  const isVolume =
    pages.length > 0 && (declared.length > 0 || isInstrumentData(first)) && haveSameType(series[0].flat());
  return {
    first,
    isFirstInChain: (pages.at(0)?.[0] ?? first) === directories[0],
    pageCount: Math.max(1, pages.length),
    sliceCount: isVolume ? series[0].length : 1,
    isComplete: isComplete && !hasHiddenPages && pages.flat().length >= pageIfds.length,
    openPage: (index): Encoded => openPage((pages.at(index) ?? [first]).map(readLayout)),
  };
}
