/** A tiny ONNX model, written as protocol buffers. The field numbers are those of onnx.proto. */
import { seededRandom } from '@kolmo/distance';

const FLOAT = 1;

function encodeVarint(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...encodeVarint(value >> 7)];
}

function encodeMessage(...fields: [fieldNumber: number, value: number | string | Uint8Array][]): Buffer {
  return Buffer.concat(
    fields.flatMap(([fieldNumber, value]) => {
      if (typeof value === 'number')
        return Buffer.from([...encodeVarint(8 * fieldNumber), ...encodeVarint(value)]);
      const bytes = Buffer.from(value);
      return [Buffer.from([...encodeVarint(8 * fieldNumber + 2), ...encodeVarint(bytes.length)]), bytes];
    }),
  );
}

function encodeValueInfo(name: string, shape: number[]): Buffer {
  const dimensions = [encodeMessage([2, 'batch']), ...shape.map((length) => encodeMessage([1, length]))];
  const shapeMessage = encodeMessage(...dimensions.map((dimension): [number, Buffer] => [1, dimension]));
  return encodeMessage([1, name], [2, encodeMessage([1, encodeMessage([1, FLOAT], [2, shapeMessage])])]);
}

/** Maps a batch of 224 × 224 images to a seeded projection of each one's mean colour, with 512 values. */
export function buildOnnxModel(): Buffer {
  const random = seededRandom(1);
  const weights = new Uint8Array(new Float32Array(3 * 512).map(() => random() - 0.5).buffer);
  const graph = encodeMessage(
    [1, encodeMessage([1, 'images'], [2, 'pooled'], [4, 'GlobalAveragePool'])],
    [1, encodeMessage([1, 'pooled'], [2, 'means'], [4, 'Flatten'])],
    [1, encodeMessage([1, 'means'], [1, 'weights'], [2, 'vectors'], [4, 'MatMul'])],
    [2, 'mean colour'],
    [5, encodeMessage([1, 3], [1, 512], [2, FLOAT], [8, 'weights'], [9, weights])],
    [11, encodeValueInfo('images', [3, 224, 224])],
    [12, encodeValueInfo('vectors', [512])],
  );
  return encodeMessage([1, 8], [7, graph], [8, encodeMessage([2, 17])]);
}
