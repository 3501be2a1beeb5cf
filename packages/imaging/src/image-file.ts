import { KolmoError } from '@kolmo/core';
import type { Raster, RasterFeature } from '@kolmo/distance';
import { WORKING_SIZE } from '@kolmo/distance';
import sharp, { type Sharp } from 'sharp';
import { damaged, invalidImage } from './base/failures.js';
import { openBmp } from './formats/bmp.js';
import type { Encoded } from './formats/encoded.js';
import { openHeic } from './formats/heic.js';
import { openJpeg } from './formats/jpeg.js';
import { openJpeg2000 } from './formats/jpeg2000.js';
import { openPnm } from './formats/pnm.js';
import { describeUnsupportedFormat, type Format, sniffFormat } from './formats/sniff.js';
import { TAG } from './formats/tiff-structure/directory.js';
import { PHOTOMETRIC } from './formats/tiff-structure/layout.js';
import { isRepeatedPage } from './repeated-pages.js';
import { type Selection, selectImage } from './stacks.js';
import { openCameraRaw } from './tiff/camera-raw.js';
import { encodeTiff } from './tiff/encode.js';
import { openTiff } from './tiff/open.js';
import { decodeWrappedSamples, openWithSharp, resample } from './formats/vips.js';
import { checkPixels, MAX_FULL_PIXELS, MAX_SCREEN_PIXELS } from './base/limits.js';
import {
  arrangeDetailPatches,
  getDetailBand,
  nativeSize,
  patchMosaic,
  thumbnailSize,
  workingSize,
} from './geometry.js';
import { isNearlyBlackGrey, MASK_FORMATS, stretchClassNumbers } from './masks.js';
import { type Box, type Region, regionBox, type Size } from './base/region.js';
import { type Pixels, toPixels } from './base/samples.js';
import type { View } from './base/view.js';

const READERS: Partial<Record<Format, (bytes: Buffer) => Encoded | Promise<Encoded>>> = {
  jpeg: openJpeg,
  bmp: openBmp,
  pnm: openPnm,
  tiff: openTiff,
  heic: openHeic,
  jpeg2000: openJpeg2000,
  raw: openCameraRaw,
  jxl: async (bytes) => (await import('./formats/jxl.js')).openJxl(bytes),
  dicom: async (bytes) => (await import('./dicom/open.js')).openDicom(bytes),
};

/**
 * The one way from a file's bytes to rasters. Opening reads the header; the pixels are decoded when first
 * needed. A raster depends only on the bytes, the view, the region and its size, never on the other rasters.
 */
export class ImageFile {
  private decoded?: Promise<Pixels>;

  private sampleDigest?: string;
  private readonly encoded: Encoded;
  private readonly selection: Selection;

  private constructor(
    readonly format: Format,
    private readonly file: Encoded,
    private readonly view: View,
    private readonly page?: number,
  ) {
    this.selection = selectImage(file, view, page);
    this.encoded = this.selection.encoded;
    const { width, height } = this.encoded;
    if (!(width >= 1 && height >= 1)) throw damaged(`its header gives a size of ${width}×${height}`);
    checkPixels(width, height);
  }

  /** `page` counts from 1, and selects one page of a stack. */
  static async open(bytes: Buffer, view: View = {}, page?: number): Promise<ImageFile> {
    if (bytes.length === 0) throw invalidImage('The file is empty. Copy or export it again.');
    const format = sniffFormat(bytes);
    if (!format) throw invalidImage(describeUnsupportedFormat(bytes));
    const file = await (READERS[format] ?? openWithSharp)(bytes, format);
    return new ImageFile(file.format ?? format, file, view, page);
  }

  /** Another page of the same file, without parsing it again. */
  openPage(page: number | undefined): ImageFile {
    return new ImageFile(this.format, this.file, this.view, page);
  }

  get pageCount(): number {
    return this.file.stack?.pageCount ?? 1;
  }

  /** An EXIF segment, or a TIFF file, which has the same structure. */
  get exif(): Buffer | undefined {
    return this.file.exif;
  }

  /** Says which pages and channels were read, if the file has several. */
  get notes(): readonly string[] {
    return this.selection.notes;
  }

  /** The pixels of a region, or of the whole upright image. */
  box(region?: Region): Box {
    const { width, height } = this.encoded;
    return region ? regionBox(region, this.encoded) : { left: 0, top: 0, width, height };
  }

  async rasters(sizes: readonly RasterFeature['size'][], region?: Region): Promise<Raster[]> {
    const box = this.box(region);
    const { size: side = WORKING_SIZE, mode } = this.view;
    const alone = sizes.length === 1;
    const rasters: Raster[] = [];
    for (const size of sizes) {
      if (size === 'native') rasters.push(await this.resized(nativeSize(box), region, alone));
      else if (size === 'screen')
        rasters.push(await this.resized(nativeSize(box, MAX_SCREEN_PIXELS), region, alone));
      else if (size === 'full')
        rasters.push(await this.resized(nativeSize(box, MAX_FULL_PIXELS), region, alone));
      else if (size !== 'working')
        rasters.push(await this.resized({ width: size, height: size }, region, alone));
      else if (mode === 'patches') rasters.push(patchMosaic(await this.whole(), box, side));
      else rasters.push(await this.resized(workingSize(box, side), region, alone));
    }
    const { sampleDigest } = this;
    // The digest covers the whole image, so it would equate its regions.
    const isPartial = this.selection.isPartial || (sampleDigest !== undefined && region !== undefined);
    if (isPartial) return rasters.map((raster) => ({ ...raster, isPartial }));
    return sampleDigest ? rasters.map((raster) => ({ ...raster, sampleDigest })) : rasters;
  }

  /** `raster` with its `detail`, if the image is large and `needsDetail` holds. Patch mode is at native scale already. */
  async addDetail(
    raster: Raster,
    needsDetail: (raster: Raster) => boolean,
    region?: Region,
  ): Promise<Raster> {
    const { size: side = WORKING_SIZE, mode } = this.view;
    const box = getDetailBand(this.box(region), side);
    if (!box || mode === 'patches' || !needsDetail(raster)) return raster;
    const cropped = this.decoded ? undefined : await this.encoded.crop?.(box);
    const band = cropped ?? (await resample(fromPixels(await this.whole()).extract(box), box));
    return { ...raster, detail: arrangeDetailPatches(band) };
  }

  /** Whether this is the first page of a document whose other pages are only other encodings of it. */
  async repeatsFirstPage(): Promise<boolean> {
    const { stack, frames = 1 } = this.file;
    if (this.page !== undefined || stack?.sliceCount !== 1 || frames > 1) return false;
    try {
      let first: Raster | undefined;
      for (let page = 1; page <= stack.pageCount; page++) {
        const [raster] = await this.openPage(page).rasters(['full']);
        if (raster.isPartial || raster.sampleDigest) return false;
        if (first && !(await isRepeatedPage(first, raster))) return false;
        first ??= raster;
      }
      return true;
    } catch (error) {
      if (error instanceof KolmoError) return false;
      throw error;
    }
  }

  /** The samples of this page with all its channels, whatever the view is. */
  async encodeTiff(): Promise<Buffer> {
    const encoded = this.page === undefined ? this.file : this.file.stack!.openPage(this.page - 1);
    return encodeTiff(await encoded.decode([...Array(encoded.channelCount ?? 0).keys()]));
  }

  /** A WebP that fits in a square of this side. */
  async thumbnail(side: number, region?: Region): Promise<Uint8Array> {
    const size = thumbnailSize(this.box(region), side);
    let raster = await this.resized(size, region, true);
    if (MASK_FORMATS.includes(this.format) && !this.view.window && isNearlyBlackGrey(raster)) {
      const stretched = stretchClassNumbers(await this.whole());
      if (stretched) raster = await resample(fromPixels(stretched).extract(this.box(region)), size);
    }
    return fromPixels({ ...raster, colours: 3 })
      .webp({ quality: 80, effort: 2 })
      .toBuffer();
  }

  /** `alone` says that no other size is wanted, so that the decoded image need not be kept. */
  private async resized(size: Size, region: Region | undefined, alone: boolean): Promise<Raster> {
    if (region) return resample(fromPixels(await this.whole()).extract(this.box(region)), size);
    const direct = this.encoded.shrinkOnLoad?.(size) ?? (alone ? this.encoded.stream?.(size) : undefined);
    return direct ?? resample(fromPixels(await this.whole()), size);
  }

  private whole(): Promise<Pixels> {
    return (this.decoded ??= this.decodePixels());
  }

  private async decodePixels(): Promise<Pixels> {
    const samples = await this.encoded.decode();
    this.sampleDigest = samples.digest;
    const pixels = toPixels(samples, this.view.window);
    const { orientation = 1, profile } = samples;
    if (orientation === 1 && !profile) return pixels;
    const fields = {
      [TAG.photometric]: pixels.colours === 3 ? PHOTOMETRIC.rgb : PHOTOMETRIC.blackIsZero,
      [TAG.orientation]: orientation,
      [TAG.iccProfile]: profile,
    };
    return toPixels(await decodeWrappedSamples(pixels, fields));
  }
}

function fromPixels({ width, height, colours, data }: Pixels): Sharp {
  return sharp(data, { raw: { width, height, channels: colours }, limitInputPixels: false });
}
