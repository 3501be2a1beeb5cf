/**
 * The NRV2E stream of the UCL library. Flag and length bits are gathered, high bit first, in bytes that stand
 * among the literal and offset bytes, each at the place where its first bit fell due.
 *
 *   literal   1, the byte
 *   match     0, the offset's high part (2 means "as last time"), its low byte, the length
 */

/** A match from further back is one byte longer than its length code says. */
export const NEAR: u32 = 0x500;
const END_OF_STREAM: u32 = 0x1000002;

let start: usize = 0;
let next: usize = 0;
let flags: usize = 0;
let freeBits: u32 = 0;
export let lastOffset: u32 = 1;

export function begin(output: usize): void {
  start = next = output;
  freeBits = 0;
  lastOffset = 1;
}

@inline function putByte(byte: u32): void {
  store<u8>(next++, byte);
}

@inline function putBit(bit: u32): void {
  if (freeBits == 0) {
    flags = next;
    putByte(0);
    freeBits = 8;
  }
  store<u8>(flags, (<u32>load<u8>(flags)) | (bit << --freeBits));
}

function putOffsetCode(code: u32, last: u32): void {
  const upper = code >> 1;
  if (upper > 1) {
    putOffsetCode((upper >> 1) + 1, 0);
    putBit(upper & 1);
  }
  putBit(code & 1);
  putBit(last);
}

@inline function lengthCode(offset: u32, length: u32): u32 {
  return length - 1 - <u32>(offset > NEAR);
}

@inline export function putLiteral(byte: u32): void {
  putBit(1);
  putByte(byte);
}

export function putMatch(offset: u32, length: u32): void {
  const code = lengthCode(offset, length);
  const short = <u32>(code <= 2);
  putBit(0);
  if (offset == lastOffset) {
    putOffsetCode(2, 1);
    putBit(short);
  } else {
    putOffsetCode(((offset - 1) >> 7) + 3, 1);
    putByte(((offset - 1) << 1) | (short ^ 1));
    lastOffset = offset;
  }
  if (!short) putBit(<u32>(code <= 4));
  if (code <= 4) {
    putBit((code - 1) & 1);
    return;
  }
  for (let bit = <i32>(30 - clz(code - 3)); bit >= 0; bit--) {
    putBit(((code - 3) >> bit) & 1);
    putBit(<u32>(bit == 0));
  }
}

/** What `putMatch` would write. */
@inline export function matchBits(offset: u32, length: u32): i32 {
  const code = lengthCode(offset, length);
  const lengthBits = code <= 2 ? 1 : code <= 4 ? 2 : 1 + 2 * (31 - clz(code - 3));
  if (offset == lastOffset) return 4 + lengthBits;
  // The offset code grows by three bits at 4, 12, 44, 172 and so on: (2 × 4ᵏ + 4) / 3.
  const steps = (30 - clz(3 * (((offset - 1) >> 7) + 3) - 4)) >> 1;
  return 11 + 3 * steps + lengthBits;
}

/** Closes the stream and gives its length in bits. */
export function end(): u32 {
  putBit(0);
  putOffsetCode(END_OF_STREAM, 1);
  putByte(0xff);
  return 8 * <u32>(next - start) - freeBits;
}
