import type { Raster } from '@kolmo/distance';

export type EncoderRequest = { images: Raster[] } | { texts: string[] };

export type EncoderReply = { vectors: Float32Array[] } | { error: string };
