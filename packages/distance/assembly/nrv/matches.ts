/**
 * Finds the earlier bytes that save the most bits. It tries the last offset, the nearest place where the next two
 * bytes stood, and a chain of places where the next three did. Tables hold positions plus one, so 0 is "none".
 */
import { lastOffset, matchBits, NEAR } from './writer';

const CHAIN_DEPTH = 16;
const LITERAL_BITS = 9;
const LONG_MATCH: u32 = 32;
const MATCH_EDGE: u32 = 4;

let input: usize = 0;
let size: u32 = 0;
let pairs: usize = 0;
let triples: usize = 0;
let chain: usize = 0;
let tableBits: u32 = 0;
let remembered: u32 = 0;

export let bestOffset: u32 = 0;
export let bestLength: u32 = 0;
export let bestSaving: i32 = 0;

/** `tables` has room for three tables of 2^`bits` words. That is also how far back a match may lie. */
export function prepare(bytes: usize, length: u32, tables: usize, bits: u32): void {
  input = bytes;
  size = length;
  tableBits = bits;
  remembered = 0;
  pairs = tables;
  triples = tables + (4 << bits);
  chain = tables + (8 << bits);
  memory.fill(tables, 0, 8 << bits);
}

@inline function slot(table: usize, at: u32, mask: u32): usize {
  return table + 4 * (((load<u32>(input + at) & mask) * 0x9e3779b1) >> (32 - tableBits));
}

@inline function link(at: u32): usize {
  return chain + 4 * (at & ((1 << tableBits) - 1));
}

@inline function consider(at: u32, offset: u32): void {
  const here = input + at;
  const most = size - at;
  let length: u32 = 0;
  let run: u32;
  do {
    run = ctz(~i8x16.bitmask(i8x16.eq(v128.load(here + length), v128.load(here + length - offset))));
    length += run;
  } while (run == 16 && length < most);
  length = min(length, most);
  if (length >= 2 + <u32>(offset > NEAR)) {
    const saving = LITERAL_BITS * <i32>length - matchBits(offset, length);
    if (saving > bestSaving) {
      bestSaving = saving;
      bestOffset = offset;
      bestLength = length;
    }
  }
}

/** Sets the best match at `at`; `bestSaving` is 0 if there is none. `at` must not go back between calls. */
export function findMatch(at: u32): void {
  bestSaving = 0;
  if (at == 0 || at + 2 > size) return;
  // The inside of a long match is a copy, and in a flat area it would push the area's start off the chain.
  const insideEnd = at - remembered > LONG_MATCH ? at - MATCH_EDGE : 0;
  const insideStart = remembered + MATCH_EDGE;
  for (; remembered < at; remembered++) {
    if (remembered == insideStart) remembered = max(remembered, insideEnd);
    const triple = slot(triples, remembered, 0xffffff);
    store<u32>(link(remembered), load<u32>(triple));
    store<u32>(triple, remembered + 1);
    store<u32>(slot(pairs, remembered, 0xffff), remembered + 1);
  }
  consider(at, lastOffset);
  const pair = load<u32>(slot(pairs, at, 0xffff));
  if (pair != 0 && at + 1 - pair <= NEAR) consider(at, at + 1 - pair);
  if (at + 3 > size) return;
  let place = load<u32>(slot(triples, at, 0xffffff));
  for (let depth = 0; depth < CHAIN_DEPTH && place != 0 && (at + 1 - place) >> tableBits == 0; depth++) {
    consider(at, at + 1 - place);
    place = load<u32>(link(place - 1));
  }
}
