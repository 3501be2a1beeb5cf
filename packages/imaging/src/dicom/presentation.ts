/** From stored values to what a viewer shows: the modality and VOI transforms, and palettes (PS3.3, C.11 and C.7.6.3). */
import type { DataSet } from 'dicom-parser';
import { damaged, unsupportedVariant } from '../base/failures.js';
import { convertYcbcrToRgb, getIntegerRange, type Samples } from '../base/samples.js';
import type { IntensityWindow } from '../base/view.js';
import type { Frame } from './frames.js';
import { type DicomHeader, getElementBytes, getSequenceItem, SYNTAX } from './header.js';

type Values = Samples['data'] & { [index: number]: number };

interface LookupTable {
  readonly maxOutput: number;
  readonly lookUp: (value: number) => number;
}

/** The descriptor holds the entry count (0 for 65,536), the first input value and the bits per entry. */
function readLookupTable(
  dataSet: DataSet,
  [descriptorTag, dataTag]: readonly string[],
  { transferSyntax, isSigned }: DicomHeader,
): LookupTable {
  const bytes = getElementBytes(dataSet, dataSet.elements[dataTag]);
  const count = dataSet.uint16(descriptorTag, 0) || 2 ** 16;
  const hasSignedStart = isSigned || dataSet.elements[descriptorTag].vr === 'SS';
  const start = dataSet[hasSignedStart ? 'int16' : 'uint16'](descriptorTag, 1) ?? 0;
  if (bytes.length < count) throw damaged('a DICOM lookup table is too short');
  const readWord = transferSyntax === SYNTAX.bigEndian ? 'readUInt16BE' : 'readUInt16LE';
  const entries = Uint16Array.from({ length: count }, (_, index) =>
    bytes.length < 2 * count ? bytes[index] : bytes[readWord](2 * index),
  );
  // Writers misstate the bits per entry in both directions.
  const usedBits = 32 - Math.clz32(entries.reduce((max, entry) => Math.max(max, entry)));
  const bitDepth =
    usedBits <= 8 ? 8 : Math.max(usedBits, Math.min(16, dataSet.uint16(descriptorTag, 2) ?? 16));
  return {
    maxOutput: 2 ** bitDepth - 1,
    lookUp: (value) => entries[Math.min(count - 1, Math.max(0, Math.round(value) - start))],
  };
}

/** The table in the first item of a Modality LUT or VOI LUT sequence. */
function readTableSequence(dataSet: DataSet, tag: string, header: DicomHeader): LookupTable | undefined {
  const item = getSequenceItem(dataSet, tag);
  return item?.elements.x00283006 && readLookupTable(item, ['x00283002', 'x00283006'], header);
}

/** An enhanced file keeps a group of attributes in a sequence: for each frame, or for all of them. */
function findFunctionalGroup({ dataSet }: DicomHeader, tag: string, frameIndex: number): DataSet {
  return (
    getSequenceItem(getSequenceItem(dataSet, 'x52009230', frameIndex), tag) ??
    getSequenceItem(getSequenceItem(dataSet, 'x52009229'), tag) ??
    dataSet
  );
}

/** The first window, or else the first VOI table. The formulas are those of C.11.2.1.2 and C.11.2.1.3. */
function readToneCurve(header: DicomHeader, frameIndex: number): Samples['toneCurve'] {
  const group = findFunctionalGroup(header, 'x00289132', frameIndex);
  const [center = NaN, width = NaN] = ['x00281050', 'x00281051'].map((tag) => group.floatString(tag));
  if (!(Number.isFinite(center) && width > 0)) {
    const table = readTableSequence(group, 'x00283010', header);
    return table && ((value) => table.lookUp(value) / table.maxOutput);
  }
  const shape = group.string('x00281056');
  if (shape === 'SIGMOID') return (value) => 1 / (1 + Math.exp((-4 * (value - center)) / width));
  if (shape === 'LINEAR_EXACT' || width <= 1) return (value) => (value - center) / width + 0.5;
  return (value) => (value - center + 0.5) / (width - 1) + 0.5;
}

/** Interleaves the samples, keeps their stored bits, and applies their sign. */
function normalizeValues(frame: Frame, header: DicomHeader, bitDepth: number): Values {
  const { data } = frame;
  const { samplesPerPixel, isSigned, isFloat, dataSet, pixelData } = header;
  if (isFloat) return data;
  const statedHighBit = pixelData.encapsulatedPixelData ? 0 : (dataSet.uint16('x00280102') ?? 0);
  const highBit = Math.max(bitDepth - 1, Math.min(statedHighBit, header.bitsAllocated - 1));
  const unsignedType = bitDepth <= 8 ? Uint8Array : bitDepth <= 16 ? Uint16Array : Uint32Array;
  const output = new (isSigned ? Int32Array : unsignedType)(data.length);
  const pixelCount = data.length / samplesPerPixel;
  const [pixelStride, sampleStride] = frame.isPlanar ? [1, pixelCount] : [samplesPerPixel, 1];
  for (let pixel = 0, target = 0; pixel < pixelCount; pixel++) {
    for (let sample = 0; sample < samplesPerPixel; sample++) {
      const word = data[pixel * pixelStride + sample * sampleStride] << (31 - highBit);
      output[target++] = isSigned ? word >> (32 - bitDepth) : word >>> (32 - bitDepth);
    }
  }
  return output;
}

function expandPalette(indices: Values, header: DicomHeader): Uint8Array {
  if (!header.dataSet.elements.x00281201) throw unsupportedVariant('DICOM with a segmented palette');
  const tables = [1, 2, 3].map((colour) =>
    readLookupTable(header.dataSet, [`x0028110${colour}`, `x0028120${colour}`], header),
  );
  const gain = 255 / Math.max(...tables.map(({ maxOutput }) => maxOutput));
  const rgb = new Uint8Array(3 * indices.length);
  for (const [colour, { lookUp }] of tables.entries())
    for (let pixel = 0; pixel < indices.length; pixel++)
      rgb[3 * pixel + colour] = gain * lookUp(indices[pixel]) + 0.5;
  return rgb;
}

/** Grey values in the modality's unit, such as Hounsfield units, so that a view's `window` is in that unit. */
function applyModality(
  stored: Pick<Samples, 'data' | 'range'>,
  header: DicomHeader,
  frameIndex: number,
): Pick<Samples, 'data' | 'range' | 'toneCurve' | 'noData'> {
  const group = findFunctionalGroup(header, 'x00289145', frameIndex);
  const table = readTableSequence(group, 'x00283000', header);
  const [slope, intercept] = [group.floatString('x00281053') || 1, group.floatString('x00281052') || 0];
  const toneCurve = readToneCurve(header, frameIndex);
  // The frames of a stack must have one sample type, whatever their own transforms are.
  const isIdentity = !table && slope === 1 && intercept === 0 && !header.dataSet.elements.x52009230;
  if (stored.data instanceof Uint8Array && isIdentity && !toneCurve) return stored;
  const transform = table?.lookUp ?? ((value: number): number => slope * value + intercept);
  const data = new Float32Array(stored.data.length);
  for (let index = 0; index < data.length; index++) data[index] = transform(stored.data[index]);
  const range = table ? [0, table.maxOutput] : stored.range.map(transform).sort((a, b) => a - b);
  const padding = header.dataSet[header.isSigned ? 'int16' : 'uint16']('x00280120');
  const noData = padding === undefined || toneCurve ? undefined : Math.fround(transform(padding));
  return { data, range: range as IntensityWindow, toneCurve, noData };
}

export function presentFrame(frame: Frame, header: DicomHeader, frameIndex: number): Samples {
  const { dataSet, width, height, photometric, samplesPerPixel } = header;
  const bitDepth = frame.bitDepth ?? header.bitsStored;
  const data = normalizeValues(frame, header, bitDepth);
  const range: IntensityWindow = header.isFloat ? [0, 1] : getIntegerRange(bitDepth, header.isSigned);
  const profile = dataSet.elements.x00282000 && getElementBytes(dataSet, dataSet.elements.x00282000);
  const colour = { width, height, channels: 3, colours: 3, alpha: false, profile } as const;
  if (samplesPerPixel === 3) {
    if (!frame.isRgb && photometric !== 'RGB') {
      if (!photometric.startsWith('YBR_FULL'))
        throw unsupportedVariant('DICOM whose colours are neither RGB nor YBR_FULL');
      convertYcbcrToRgb(data, 3, range[1]);
    }
    return { ...colour, data, range };
  }
  if (photometric === 'PALETTE COLOR')
    return { ...colour, data: expandPalette(data, header), range: [0, 255] };
  const isInverted = photometric === 'MONOCHROME1';
  return {
    width,
    height,
    channels: 1,
    colours: 1,
    alpha: false,
    isInverted,
    ...applyModality({ data, range }, header, frameIndex),
  };
}
