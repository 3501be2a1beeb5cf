/** Matches stored images with files one to one, in passes from the strictest criterion to the loosest. */
export class Matcher<Image, File> {
  readonly unmatchedImages: Set<Image>;
  readonly unmatchedFiles: Set<File>;
  readonly matches = new Map<Image, File>();

  /** Among equal candidates, the image that comes first in `images` is matched first. */
  constructor(images: Iterable<Image>, files: Iterable<File>) {
    this.unmatchedImages = new Set(images);
    this.unmatchedFiles = new Set(files);
  }

  /** Matches the unmatched images and files whose keys are equal. A falsy key excludes an item from this pass. */
  matchBy(getImageKey: (image: Image) => unknown, getFileKey: (file: File) => unknown): void {
    if (this.unmatchedFiles.size === 0 || this.unmatchedImages.size === 0) return;
    const candidatesByKey = Map.groupBy([...this.unmatchedImages].reverse(), (image) => getImageKey(image));
    for (const file of this.unmatchedFiles) {
      const key = getFileKey(file);
      const image = key ? candidatesByKey.get(key)?.pop() : undefined;
      if (!image) continue;
      this.matches.set(image, file);
      this.unmatchedImages.delete(image);
      this.unmatchedFiles.delete(file);
    }
  }
}
