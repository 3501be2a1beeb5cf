/** Reduces the pages and channels of a file to one image, as the view asks. */
import { createHash } from 'node:crypto';
import { KolmoError } from '@kolmo/core';
import { composeChannels } from './base/composite.js';
import { MAX_SAMPLE_BYTES } from './base/limits.js';
import { probeSamples, type Samples } from './base/samples.js';
import type { View } from './base/view.js';
import type { Encoded, Stack } from './formats/encoded.js';

export interface Selection {
  /** It has neither `stack` nor `channelCount`. */
  readonly encoded: Encoded;
  /** True if the file has pixels that do not contribute. */
  readonly isPartial: boolean;
  /** How the file was read, for the import report. */
  readonly notes: readonly string[];
}

/** A projection reads at most this many samples, so a longer stack contributes every n-th page. */
const MAX_PROJECTED_SAMPLES = MAX_SAMPLE_BYTES / 2;

/** Whether most samples are in the top quarter of their range, as in a bright-field image or a scan. */
function hasBrightBackground(samples: Samples): boolean {
  const sorted = probeSamples(samples).sort();
  return 4 * sorted[sorted.length >> 1] > sorted[0] + 3 * sorted[sorted.length - 1];
}

/** The maximum of each sample over the pages, or the minimum if the first page has a bright background. */
async function projectPages(
  stack: Stack,
  pageIndices: readonly number[],
  channels: readonly number[] | undefined,
): Promise<Samples> {
  const first = await stack.openPage(pageIndices[0]).decode(channels);
  const sign = hasBrightBackground(first) ? -1 : 1;
  const { noData } = first;
  // A page's samples may be a view of the file.
  const output = Uint8Array.prototype.slice.call(first.data);
  const digest = createHash('sha256').update(`${first.width}`).update(output);
  for (const index of pageIndices.slice(1)) {
    const data = (await stack.openPage(index).decode(channels)).data as Uint8Array;
    digest.update(data);
    for (let offset = 0; offset < output.length; offset++) {
      const [value, current] = [data[offset], output[offset]];
      if (value === noData) continue;
      if (sign * value > sign * current || current === noData || Number.isNaN(current))
        output[offset] = value;
    }
  }
  return { ...first, data: output, digest: digest.digest('hex') };
}

function selectPages(file: Encoded, page: number | undefined): Selection {
  const { stack, width, height, channelCount } = file;
  const hasUnreadFrames = (file.frames ?? 1) > 1;
  if (page !== undefined) {
    if (!stack || page > stack.pageCount)
      throw new KolmoError('UNREADABLE_FILE', `The file has no page ${page}.`);
    return { encoded: stack.openPage(page - 1), isPartial: false, notes: [] };
  }
  if (!stack || stack.sliceCount === 1) {
    const isPartial = hasUnreadFrames || stack !== undefined;
    const notes = isPartial ? ['The file has several frames or pages. Only the first frame was read.'] : [];
    return { encoded: file, isPartial, notes };
  }
  const step = Math.ceil((stack.sliceCount * width * height * (channelCount ?? 1)) / MAX_PROJECTED_SAMPLES);
  const pageIndices = [...Array(stack.sliceCount).keys()].filter((index) => index % step === 0);
  const isPartial = hasUnreadFrames || pageIndices.length < stack.pageCount;
  const { hasExtraChannels } = file;
  const decode = (channels?: readonly number[]): Promise<Samples> =>
    projectPages(stack, pageIndices, channels);
  return {
    encoded: { width, height, channelCount, hasExtraChannels, decode },
    isPartial,
    notes: [
      `The file is a stack, and was read as a projection of ${isPartial ? '' : 'all '}${pageIndices.length} pages.`,
    ],
  };
}

function selectChannels({ encoded, isPartial, notes }: Selection, view: View): Selection {
  const { width, height, channelCount } = encoded;
  if (encoded.hasExtraChannels) {
    const note = 'The file has extra channels. Only the first channel, or the colour channels, were read.';
    return { encoded, isPartial: true, notes: [...notes, note] };
  }
  if (channelCount === undefined) return { encoded, isPartial, notes };
  const requested = (view.channels ?? []).filter((number) => number <= channelCount);
  const channels =
    requested.length > 0 ? requested.map((number) => number - 1) : [...Array(channelCount).keys()];
  const lacksChannels = requested.length < (view.channels?.length ?? 0);
  const note = `The file has only ${channelCount} channels. ${requested.length > 0 ? `It was read with ${requested.join(', ')}` : 'All were read'}.`;
  return {
    encoded: {
      width,
      height,
      decode: async () => composeChannels(await encoded.decode(channels), view.window),
    },
    isPartial: isPartial || channels.length < channelCount,
    notes: lacksChannels ? [...notes, note] : notes,
  };
}

/** `page` counts from 1. Without it, a stack is projected, and a document or an animation gives its first page. */
export function selectImage(file: Encoded, view: View, page?: number): Selection {
  return selectChannels(selectPages(file, page), view);
}
