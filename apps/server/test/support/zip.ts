import { buffer } from 'node:stream/consumers';
import yazl from 'yazl';
import { picture } from './pictures.js';

/** An archive of files. A number is the seed of a picture. */
export function createTestZip(files: Record<string, number | string>): Promise<Buffer> {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files))
    zip.addBuffer(typeof content === 'number' ? picture(content) : Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}
