/**
 * Piscina's `niceIncrement` for a thread of low priority. `@napi-rs/nice` passes it to `nice(2)`, which lowers one
 * thread on Linux but the whole process on macOS and the BSDs. On Windows it passes it to `SetThreadPriority`, and
 * throws for a value that is not one of that function's constants.
 */
export function getNiceIncrement(platform: NodeJS.Platform): number {
  const LINUX_MAX_NICE = 19;
  const THREAD_PRIORITY_LOWEST = -2;
  if (platform === 'linux') return LINUX_MAX_NICE;
  return platform === 'win32' ? THREAD_PRIORITY_LOWEST : 0;
}
