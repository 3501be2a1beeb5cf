import { Kernel } from '../base/kernel.js';
import { wasm, type Exports } from '../generated/keypoints.js';

export type KeypointKernel = Kernel<Exports>;

let kernel: KeypointKernel | undefined;

export function getKernel(): KeypointKernel {
  return (kernel ??= new Kernel<Exports>(wasm));
}
