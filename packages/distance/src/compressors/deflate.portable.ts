import { deflateRaw } from 'pako';

export function deflatedLength(bytes: Uint8Array, legacyHash = false): number {
  return deflateRaw(bytes, { legacyHash }).length;
}
