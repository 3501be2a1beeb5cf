/** Assembles the blocks of a TIFF page into interleaved rows. */
import { KolmoError } from '@kolmo/core';
import { damaged, damagedBy } from '../base/failures.js';
import { checkSampleBytes } from '../base/limits.js';
import { type EncodedBlock, getCodec } from './codecs.js';
import { TAG } from '../formats/tiff-structure/directory.js';
import { COMPRESSION, getRowByteLength, type TiffLayout } from '../formats/tiff-structure/layout.js';
import { getSampleArrayType, type SampleArray } from './unpack.js';

/** Decoded bytes per codec call. It amortises the cost of a call into libvips over many small strips. */
const BATCH_BYTES = 2 ** 22;
const LOW_BIT_FIRST = 2;

interface Block extends EncodedBlock {
  readonly left: number;
  readonly top: number;
}

/** Decodes the channels with these indices, in this order. Sparse blocks hold the no-data value, or 0. */
export async function readChannels(layout: TiffLayout, channels: readonly number[]): Promise<SampleArray> {
  const { width, height, isPlanar, blockWidth, blockHeight, blockChannelCount } = layout;
  const decodeBlocks = getCodec(layout);
  const ArrayType = getSampleArrayType(layout);
  const blockByteLength = blockWidth * blockHeight * blockChannelCount * ArrayType.BYTES_PER_ELEMENT;
  checkSampleBytes(Math.max(blockByteLength, width * height * channels.length * ArrayType.BYTES_PER_ELEMENT));
  const batchSize = Math.ceil(BATCH_BYTES / blockByteLength);
  const planes = (isPlanar ? channels : [0]).map((plane) => listBlocks(layout, plane));
  const output = new ArrayType(width * height * channels.length);
  if (layout.noData !== undefined && layout.blockByteCounts.includes(0)) output.fill(layout.noData);

  function copyChannel(
    block: Block,
    samples: SampleArray,
    sourceChannel: number,
    targetChannel: number,
  ): void {
    const columnCount = Math.min(blockWidth, width - block.left);
    for (let row = 0; row < Math.min(block.rowCount, height - block.top); row++) {
      let source = row * blockWidth * blockChannelCount + sourceChannel;
      let target = ((block.top + row) * width + block.left) * channels.length + targetChannel;
      for (let column = 0; column < columnCount; column++) {
        output[target] = samples[source];
        source += blockChannelCount;
        target += channels.length;
      }
    }
  }

  for (const [planeIndex, blocks] of planes.entries()) {
    for (let start = 0; start < blocks.length; start += batchSize) {
      const batch = blocks.slice(start, start + batchSize);
      const decoded = await Promise.try(decodeBlocks, batch, layout).catch((error: unknown) => {
        throw error instanceof KolmoError ? error : damagedBy(error);
      });
      for (const [index, block] of batch.entries()) {
        const samples = decoded[index];
        const rowCount = samples.length / (blockWidth * blockChannelCount);
        if (!Number.isInteger(rowCount) || rowCount < Math.min(block.rowCount, height - block.top))
          throw damaged(`the block at ${block.left},${block.top} has the wrong size`);
        if (isPlanar) copyChannel(block, samples, 0, planeIndex);
        else channels.forEach((channel, target) => copyChannel(block, samples, channel, target));
      }
    }
  }
  return output;
}

/** The blocks of one plane that have data, row by row. */
function listBlocks(layout: TiffLayout, plane: number): Block[] {
  const { directory, width, height, blockWidth, blockHeight, blockOffsets, blockByteCounts } = layout;
  const columnCount = Math.ceil(width / blockWidth);
  const blockCount = columnCount * Math.ceil(height / blockHeight);
  const firstIndex = plane * blockCount * directory.getNumber(TAG.imageDepth, 1);
  if (firstIndex + blockCount > blockOffsets.length)
    throw damaged(`it lists ${blockOffsets.length} strips or tiles, and needs ${firstIndex + blockCount}`);
  const isBitReversed =
    directory.getNumber(TAG.fillOrder, 1) === LOW_BIT_FIRST && layout.compression !== COMPRESSION.jpeg;
  const blocks: Block[] = [];
  for (let index = 0; index < blockCount; index++) {
    const offset = blockOffsets[firstIndex + index];
    const byteCount = blockByteCounts.at(firstIndex + index);
    if (byteCount === 0 && offset === 0) continue;
    const top = Math.floor(index / columnCount) * blockHeight;
    const rowCount = layout.isTiled ? blockHeight : Math.min(blockHeight, height - top);
    // Uncompressed data has a known length, and writers omit or misstate its byte count.
    const byteLength =
      layout.compression === COMPRESSION.none ? rowCount * getRowByteLength(layout) : byteCount;
    const bytes = directory.file.subarray(offset, byteLength ? offset + byteLength : undefined);
    const left = (index % columnCount) * blockWidth;
    blocks.push({ left, top, rowCount, bytes: isBitReversed ? reverseBits(bytes) : bytes });
  }
  return blocks;
}

function reverseBits(bytes: Buffer): Buffer {
  const reversed = Buffer.alloc(bytes.length);
  for (const [index, byte] of bytes.entries()) {
    for (let bit = 0; bit < 8; bit++) reversed[index] |= ((byte >> bit) & 1) << (7 - bit);
  }
  return reversed;
}
