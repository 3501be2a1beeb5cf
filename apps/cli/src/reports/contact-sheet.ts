/** A contact sheet is one HTML file with embedded thumbnails. It has no script and requests nothing. */
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { KolmoError, splitIntoBatches } from '@kolmo/core';
import { Analyser, isSystemError, type Source, systemCause, type View } from '@kolmo/imaging';
import { htmlEscape } from 'escape-goat';
import { printable, warn } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';

const THUMBNAIL_SIDE = 240;
const BATCH_SIZE = 32;

export interface SheetImage {
  readonly path: string;
  readonly caption: string;
  /** A local file, or a function that downloads a WebP thumbnail. */
  readonly source: Source | (() => Promise<Uint8Array>);
  /** Outlines the image, such as a query or the copy to keep. */
  readonly isHighlighted?: boolean;
  /** An area to outline, in fractions of the image's width and height. */
  readonly polygon?: readonly { x: number; y: number }[];
}

export interface SheetSection {
  readonly heading: string;
  readonly images: readonly SheetImage[];
}

export interface ContactSheet {
  readonly title: string;
  readonly summary: string;
  readonly sections: readonly SheetSection[];
  readonly view?: View;
}

const STYLE = `
:root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif }
body { margin: 1.5rem }
h1, h2, figcaption { overflow-wrap: anywhere }
h1 { font-size: 1.4rem }
h2 { font-size: 1.05rem; margin-top: 2rem }
section > div { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(150px, 1fr)) }
figure { margin: 0 }
figure > :first-child { display: grid; place-items: center; width: 100%; aspect-ratio: 1; object-fit: contain; border-radius: 6px; background: #8882 }
.highlighted > :first-child { outline: 3px solid #5b5bd6 }
.outlined { container-type: size }
.outlined > span { position: relative }
.outlined img { display: block; max-width: 100cqw; max-height: 100cqh }
.outlined svg { position: absolute; inset: 0; width: 100%; height: 100%; overflow: visible }
.outlined polygon { fill: none; stroke: #fbbf24; stroke-width: 3px; vector-effect: non-scaling-stroke }
figcaption > * { display: block }`;

function renderThumbnail(webp: Uint8Array, path: string, polygon: SheetImage['polygon']): string {
  const image = htmlEscape`<img alt="${path}" src="data:image/webp;base64,${Buffer.from(webp).toString('base64')}">`;
  if (!polygon) return image;
  const points = polygon.map(({ x, y }) => `${x.toFixed(4)},${y.toFixed(4)}`).join(' ');
  const outline = `<svg role="img" aria-label="Shared area" viewBox="0 0 1 1" preserveAspectRatio="none"><polygon points="${points}"/></svg>`;
  return `<div class="outlined"><span>${image}${outline}</span></div>`;
}

/** Returns the image's `figure`. One that has become unreadable shows the cause instead of a thumbnail. */
async function renderImage(analyser: Analyser, image: SheetImage, view?: View): Promise<string> {
  const { source, caption, isHighlighted, polygon } = image;
  const path = printable(image.path);
  const thumbnail = await (
    typeof source === 'function' ? source() : analyser.thumbnail(source, THUMBNAIL_SIDE, view)
  ).then(
    (webp) => renderThumbnail(webp, path, polygon),
    (error: unknown) => {
      if (error instanceof KolmoError) return htmlEscape`<span>${error.message}</span>`;
      throw error;
    },
  );
  const figureCaption = htmlEscape`<figcaption><b>${printable(caption)}</b><bdi>${path}</bdi></figcaption>`;
  return `<figure${isHighlighted ? ' class="highlighted"' : ''}>${thumbnail}${figureCaption}</figure>\n`;
}

async function* renderSheet(
  analyser: Analyser,
  { title, summary, sections, view }: ContactSheet,
  progress: Progress,
): AsyncGenerator<string> {
  yield `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>${STYLE}</style>
`;
  yield htmlEscape`<title>${printable(title)}</title>\n<main>\n<h1>${printable(title)}</h1>\n<p>${printable(summary)}</p>\n`;
  for (const { heading, images } of sections) {
    yield htmlEscape`<section><h2>${printable(heading)}</h2><div>\n`;
    for (const batch of splitIntoBatches(images, BATCH_SIZE)) {
      yield* await Promise.all(batch.map((image) => renderImage(analyser, image, view)));
      progress.advance(batch.length);
    }
    yield '</div></section>\n';
  }
  yield '</main>\n</html>\n';
}

export async function writeContactSheet(outputPath: string, sheet: ContactSheet): Promise<void> {
  const analyser = new Analyser();
  const imageCount = sheet.sections.reduce((sum, { images }) => sum + images.length, 0);
  try {
    await Progress.during('Writing thumbnails', imageCount, (progress) =>
      pipeline(renderSheet(analyser, sheet, progress), createWriteStream(outputPath)),
    );
  } catch (error) {
    if (!isSystemError(error)) throw error;
    throw new KolmoError('UNWRITABLE', `Cannot write ${outputPath}: ${systemCause(error)}.`);
  } finally {
    await analyser.close();
  }
  warn(`Wrote ${outputPath}.`);
}
