import { spawn } from 'node:child_process';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { Homography } from '@kolmo/distance/keypoints';

/** The functions of `peers/opencv.py`. */
interface OpenCv {
  time_detectors(paths: string[]): Record<'SIFT' | 'ORB', number[]>;
  find_homographies(pairs: string[][]): (Homography | null)[];
  search_collection(
    paths: string[],
    queries: string[],
    cachePath: string,
  ): { milliseconds: number; matches: number[] }[];
}

/** It needs Debian's python3-opencv. */
export function callOpenCv<Name extends keyof OpenCv>(
  name: Name,
  ...input: Parameters<OpenCv[Name]>
): Promise<ReturnType<OpenCv[Name]>> {
  const script = fileURLToPath(new URL('../../peers/opencv.py', import.meta.url));
  const child = spawn('/usr/bin/python3', [script], { stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(JSON.stringify([name, ...input]));
  return json(child.stdout) as Promise<ReturnType<OpenCv[Name]>>;
}
