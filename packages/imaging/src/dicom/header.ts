/**
 * The attributes of a DICOM file that describe its pixels (PS3.3, C.7.6.3). No other attribute is read, and no error
 * quotes one, so nothing about a patient leaves this directory.
 */
import { inflateRawSync } from 'node:zlib';
import { KolmoError } from '@kolmo/core';
import dicomParser, { type DataSet, type Element } from 'dicom-parser';
import { damaged, invalidImage, unsupportedVariant } from '../base/failures.js';
import { checkSampleBytes, MAX_PAGES, MAX_SAMPLE_BYTES } from '../base/limits.js';

export const SYNTAX = {
  implicit: '1.2.840.10008.1.2',
  explicit: '1.2.840.10008.1.2.1',
  bigEndian: '1.2.840.10008.1.2.2',
} as const;

const PREAMBLE_BYTES = 128;
const PIXEL_DATA = { integer: 'x7fe00010', float: 'x7fe00008', double: 'x7fe00009' } as const;

export interface DicomHeader {
  readonly dataSet: DataSet;
  readonly transferSyntax: string;
  readonly pixelData: Element;
  readonly width: number;
  readonly height: number;
  readonly frameCount: number;
  readonly samplesPerPixel: 1 | 3;
  readonly photometric: string;
  readonly bitsAllocated: number;
  readonly bitsStored: number;
  readonly isSigned: boolean;
  readonly isFloat: boolean;
}

function inflateDataSet(file: Uint8Array, offset: number): Buffer {
  try {
    return inflateRawSync(file.subarray(offset), { maxOutputLength: MAX_SAMPLE_BYTES });
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE') checkSampleBytes(MAX_SAMPLE_BYTES + 1);
    throw error;
  }
}

function parseFile(file: Buffer): { dataSet: DataSet; transferSyntax: string } {
  // Some writers omit the preamble and its signature, and start with the file meta group.
  // eslint-disable-next-line no-control-regex -- a binary signature
  if (/^\x02\0.\0(UL|OB|UI)/s.test(file.toString('latin1', 0, 6)))
    return parseFile(Buffer.concat([Buffer.alloc(PREAMBLE_BYTES), Buffer.from('DICM'), file]));
  if (file.toString('latin1', PREAMBLE_BYTES, PREAMBLE_BYTES + 4) === 'DICM') {
    const transferSyntax = dicomParser.readPart10Header(file).string('x00020010') ?? '';
    return { dataSet: dicomParser.parseDicom(file, { inflater: inflateDataSet }), transferSyntax };
  }
  // A bare data set is little-endian, and explicit if its first element has a value representation.
  const transferSyntax = /^[A-Z]{2}$/.test(file.toString('latin1', 4, 6)) ? SYNTAX.explicit : SYNTAX.implicit;
  return { dataSet: dicomParser.parseDicom(file, { TransferSyntaxUID: transferSyntax }), transferSyntax };
}

/** Replaces an exception of a library, which may hold the data set, with an error that holds nothing of the file. */
export function toDicomError(error: unknown): KolmoError {
  return error instanceof KolmoError ? error : damaged('its DICOM data cannot be decoded');
}

export function readDicomHeader(file: Buffer): DicomHeader {
  const { dataSet, transferSyntax } = parseFile(file);
  const pixelTag = Object.values(PIXEL_DATA).find((tag) => tag in dataSet.elements);
  if (!pixelTag)
    throw invalidImage(
      'This DICOM file has no pixel data. It is a report, a plan or an index, or is cut short.',
    );
  const samplesPerPixel = dataSet.uint16('x00280002') ?? 1;
  if (samplesPerPixel !== 1 && samplesPerPixel !== 3)
    throw unsupportedVariant(`DICOM with ${samplesPerPixel} samples per pixel`);
  const bitsAllocated = dataSet.uint16('x00280100') ?? 0;
  const isFloat = pixelTag !== PIXEL_DATA.integer;
  if (!(isFloat ? [32, 64] : [1, 8, 16, 32]).includes(bitsAllocated))
    throw unsupportedVariant(`DICOM with ${bitsAllocated} bits allocated`);
  const frameCount = Math.max(1, dataSet.intString('x00280008') || 1);
  if (frameCount > MAX_PAGES)
    throw new KolmoError('LIMIT_EXCEEDED', `The file has more than ${MAX_PAGES} frames. Split it.`);
  return {
    dataSet,
    transferSyntax,
    pixelData: dataSet.elements[pixelTag],
    width: dataSet.uint16('x00280011') ?? 0,
    height: dataSet.uint16('x00280010') ?? 0,
    frameCount,
    samplesPerPixel,
    photometric: dataSet.string('x00280004') ?? (samplesPerPixel === 3 ? 'RGB' : 'MONOCHROME2'),
    bitsAllocated,
    bitsStored: Math.min(bitsAllocated, dataSet.uint16('x00280101') || bitsAllocated),
    isSigned: dataSet.uint16('x00280103') === 1,
    isFloat,
  };
}

export function getElementBytes({ byteArray }: DataSet, { dataOffset, length }: Element): Buffer {
  return Buffer.from(byteArray.buffer, byteArray.byteOffset, byteArray.length).subarray(
    dataOffset,
    dataOffset + length,
  );
}

export function getSequenceItem(dataSet: DataSet | undefined, tag: string, index = 0): DataSet | undefined {
  return dataSet?.elements[tag]?.items?.[index]?.dataSet;
}
