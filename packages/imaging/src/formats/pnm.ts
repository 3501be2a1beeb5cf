/** Netpbm's PBM, PGM and PPM, plain (P1 to P3) and raw (P4 to P6): https://netpbm.sourceforge.net/doc/pnm.html */
import { cutShort, damaged } from '../base/failures.js';
import type { Samples } from '../base/samples.js';
import type { Encoded } from './encoded.js';

const [LINE_FEED, RETURN, HASH, ZERO] = Buffer.from('\n\r#0');

function isSpace(byte: number): boolean {
  return byte === 32 || (byte >= 9 && byte <= 13);
}

class Tokens {
  at = 2;

  constructor(private readonly bytes: Buffer) {}

  /** The next decimal number. Plain bitmaps need no space between pixels, hence `maxDigits`. */
  number(maxDigits = Infinity): number {
    const { bytes } = this;
    for (this.skipComment(); isSpace(bytes[this.at]); this.skipComment()) this.at++;
    if (this.at >= bytes.length) throw cutShort();
    const start = this.at;
    let value = 0;
    while (this.at - start < maxDigits && bytes[this.at] >= ZERO && bytes[this.at] <= ZERO + 9) {
      value = value * 10 + bytes[this.at++] - ZERO;
    }
    if (this.at === start) throw damaged(`expected a number at byte ${start}`);
    return value;
  }

  skipComment(): void {
    const { bytes } = this;
    if (bytes[this.at] !== HASH) return;
    while (this.at < bytes.length && bytes[this.at] !== LINE_FEED && bytes[this.at] !== RETURN) this.at++;
  }
}

export function openPnm(bytes: Buffer): Encoded {
  const kind = bytes[1] - ZERO;
  const [plain, bitmap, colours] = [kind <= 3, kind % 3 === 1, kind % 3 === 0 ? 3 : 1] as const;
  const tokens = new Tokens(bytes);
  const [width, height, white] = [tokens.number(), tokens.number(), bitmap ? 1 : tokens.number()];
  if (white < 1 || white > 0xffff) throw damaged(`its greatest value, ${white}, is not from 1 to 65535`);
  tokens.skipComment();

  const count = width * height * colours;
  const rowBytes = bitmap ? Math.ceil(width / 8) : width * colours * (white > 255 ? 2 : 1);
  const length = plain ? count : rowBytes * height;
  // One white-space byte ends the header. Writers on Windows put CR LF, which the file's length gives away.
  const crlf = bytes[tokens.at] === RETURN && bytes[tokens.at + 1] === LINE_FEED;
  const start = tokens.at + (crlf && bytes.length >= tokens.at + 2 + length ? 2 : 1);

  function decode(): Samples {
    if (start + length > bytes.length) throw cutShort();
    const shape = { width, height, channels: colours, colours, alpha: false } as const;
    if (!plain && !bitmap && white <= 255) {
      return { ...shape, data: bytes.subarray(start, start + length), range: [0, white] };
    }
    const data = white > 255 ? new Uint16Array(count) : new Uint8Array(count);
    if (plain) {
      tokens.at = start;
      // In a bitmap, 1 is ink.
      for (let at = 0; at < count; at++) {
        data[at] = bitmap ? Number(tokens.number(1) === 0) : Math.min(white, tokens.number());
      }
    } else if (bitmap) {
      for (let y = 0, at = 0; y < height; y++) {
        for (let x = 0; x < width; x++)
          data[at++] = (~bytes[start + y * rowBytes + (x >> 3)] >> (~x & 7)) & 1;
      }
    } else {
      for (let at = 0; at < count; at++) data[at] = (bytes[start + 2 * at] << 8) | bytes[start + 2 * at + 1];
    }
    return { ...shape, data, range: [0, white] };
  }

  const more =
    !plain && /^P[4-6]\s/.test(bytes.subarray(start + length, start + length + 3).toString('latin1'));
  return { width, height, frames: more ? 2 : 1, decode };
}
