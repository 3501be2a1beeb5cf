/** (Σ |xᵢ − yᵢ|ᵖ)^(1/p): city block at p = 1, Euclidean at 2, Chebyshev at infinity. */
import { wasm, type Exports } from '../generated/norms.js';
import { Kernel } from '../base/kernel.js';
import type { Scanner } from '../base/measure.js';
import { checkLengths } from '../features/imported.js';
import { scanRows, VectorTable } from './table.js';

/** Up to this size, copying the features for each query is cheaper than a WebAssembly memory of their own. */
const MAX_COPIED = { count: 128, bytes: 2 ** 20 };

let sharedKernel: Kernel<Exports> | undefined;

function openTable(kernel: Kernel<Exports>, features: readonly Uint8Array[], p: number): Scanner {
  const table = new VectorTable(kernel, (features.at(0)?.length ?? 0) / 4, features);
  return {
    distances: (query, rows) =>
      scanRows(kernel, rows, (list, out) =>
        kernel.exports.scan(table.put([query]), table.address, table.rowBytes, list, rows.length, p, out),
      ),
  };
}

export function minkowskiScanner(features: readonly Uint8Array[], p: number): Scanner {
  const featureBytes = features.at(0)?.length ?? 0;
  if (features.length > MAX_COPIED.count || features.length * featureBytes > MAX_COPIED.bytes)
    return openTable(new Kernel<Exports>(wasm), features, p);
  for (const { length } of features) checkLengths(length / 4, featureBytes / 4);
  const kernel = (sharedKernel ??= new Kernel<Exports>(wasm));
  return {
    distances: (query, rows) => kernel.scoped(() => openTable(kernel, features, p).distances(query, rows)),
  };
}
