/** The WebAssembly builds of OpenJPEG, CharLS and libjpeg-turbo from the Cornerstone project, which share one interface. */
import { createRequire } from 'node:module';
import { damaged } from '../base/failures.js';

const CODECS = {
  'JPEG 2000': [
    (): unknown => createRequire(import.meta.url)('@cornerstonejs/codec-openjpeg/decodewasmjs'),
    'J2KDecoder',
  ],
  'JPEG-LS': [
    (): unknown => createRequire(import.meta.url)('@cornerstonejs/codec-charls/decodewasmjs'),
    'JpegLSDecoder',
  ],
  '12-bit JPEG': [
    (): unknown => createRequire(import.meta.url)('@cornerstonejs/codec-libjpeg-turbo-12bit/wasmjs'),
    'JPEGDecoder',
  ],
} as const;

interface WasmDecoder {
  getEncodedBuffer(length: number): Uint8Array;
  decode(): void;
  getDecodedBuffer(): ArrayBufferView;
  /** In JPEG-LS, 0 means that the output is planar. */
  getInterleaveMode?(): number;
  delete(): void;
}

type WasmModule = Record<string, new () => WasmDecoder>;
type ModuleFactory = (options: { print(): void; printErr(): void }) => Promise<WasmModule>;

const loadedModules = new Map<string, Promise<WasmModule>>();

/** Loads the codec on first use. Samples of more than 8 bits come as 16-bit words. */
export async function decodeWithWasm(
  codec: keyof typeof CODECS,
  encoded: Uint8Array,
  bitDepth: number,
): Promise<{ data: Uint8Array | Uint16Array; isPlanar: boolean }> {
  const [loadFactory, className] = CODECS[codec];
  const module = await loadedModules.getOrInsertComputed(codec, () =>
    (loadFactory() as ModuleFactory)({ print() {}, printErr() {} }),
  );
  const decoder = new module[className]();
  try {
    decoder.getEncodedBuffer(encoded.length).set(encoded);
    decoder.decode();
    const { buffer, byteOffset, byteLength } = decoder.getDecodedBuffer();
    const bytes = new Uint8Array(buffer, byteOffset, byteLength).slice();
    const isPlanar = decoder.getInterleaveMode?.() === 0;
    decoder.delete();
    return { data: bitDepth <= 8 ? bytes : new Uint16Array(bytes.buffer), isPlanar };
  } catch {
    // A trap leaves the module's memory in an unknown state.
    loadedModules.delete(codec);
    throw damaged(`its ${codec} data cannot be decoded`);
  }
}
