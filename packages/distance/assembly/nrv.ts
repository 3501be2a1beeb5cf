/** An NRV2E encoder: LZ77 with no entropy coder. A match waits one byte if the next one saves more. */
import { bestLength, bestOffset, bestSaving, findMatch, prepare } from './nrv/matches';
import { begin, end, putLiteral, putMatch } from './nrv/writer';

/** Gives the length of the stream in bits. */
export function encode(input: usize, size: u32, tables: usize, tableBits: u32, output: usize): u32 {
  prepare(input, size, tables, tableBits);
  begin(output);
  let at: u32 = 0;
  findMatch(0);
  while (at < size) {
    const offset = bestOffset;
    const length = bestLength;
    const saving = bestSaving;
    findMatch(at + 1);
    if (saving == 0 || bestSaving > saving) {
      putLiteral(load<u8>(input + at++));
    } else {
      putMatch(offset, length);
      at += length;
      findMatch(at);
    }
  }
  return end();
}
