import { checkSampleBytes } from '../base/limits.js';
import type { Samples } from '../base/samples.js';
import type { Encoded } from '../formats/encoded.js';
import { decodeFrame } from './frames.js';
import { type DicomHeader, readDicomHeader, toDicomError } from './header.js';
import { presentFrame } from './presentation.js';

function openFrame(header: DicomHeader, frameIndex: number): Encoded {
  const { width, height, samplesPerPixel } = header;
  async function decode(): Promise<Samples> {
    checkSampleBytes(width * height * samplesPerPixel * Float32Array.BYTES_PER_ELEMENT);
    try {
      return presentFrame(await decodeFrame(header, frameIndex), header, frameIndex);
    } catch (error) {
      throw toDicomError(error);
    }
  }
  return { width, height, decode };
}

export function openDicom(file: Buffer): Encoded {
  try {
    const header = readDicomHeader(file);
    const { frameCount } = header;
    const openPage = (index: number): Encoded => openFrame(header, index);
    const stack = frameCount > 1 ? { pageCount: frameCount, sliceCount: frameCount, openPage } : undefined;
    return { ...openPage(0), stack };
  } catch (error) {
    throw toDicomError(error);
  }
}
