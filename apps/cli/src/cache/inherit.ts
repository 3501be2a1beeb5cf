import { type FoundFile, stampAcrossMoves } from '@kolmo/imaging';
import { CacheDirectory } from './directory.js';

const MARKS = 'marks';
const MARK_COUNT = 32;

/**
 * Gives a directory that has no cache the one whose files look most like its own, as after a rename. That is safe even
 * if the guess is wrong: features are kept by content, and a file whose stamp differs at all is hashed again.
 */
export function inheritCache(directory: CacheDirectory, files: readonly FoundFile[]): void {
  if (files.length === 0) return;
  const mark = ({ stamp }: FoundFile): string => stampAcrossMoves(stamp);
  const own = directory.readValue<string[]>(MARKS);
  if (!own) {
    const present = new Set(files.map(mark));
    const [likeliest] = CacheDirectory.all()
      .map((other) => ({
        other,
        shared: other.readValue<string[]>(MARKS)?.filter((one) => present.has(one)).length ?? 0,
      }))
      .sort((a, b) => b.shared - a.shared);
    if (likeliest?.shared) directory.adopt(likeliest.other);
  }
  const step = Math.ceil(files.length / MARK_COUNT);
  const marks = files.filter((_, at) => at % step === 0).map(mark);
  if (own?.join() !== marks.join()) directory.writeValue(MARKS, marks);
}
