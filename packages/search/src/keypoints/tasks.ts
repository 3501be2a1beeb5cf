import { alignKeypoints, readKeypoints, type Alignment } from '@kolmo/distance/keypoints';

/** A target without a feature has no alignment. */
export function alignTargets(task: {
  example: Uint8Array;
  targets: readonly (Uint8Array | null)[];
}): (Alignment | undefined)[] {
  const example = readKeypoints(task.example);
  return task.targets.map((target) => (target ? alignKeypoints(example, readKeypoints(target)) : undefined));
}
