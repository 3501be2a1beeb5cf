declare module 'fs-native-extensions' {
  /** Acquires a lock that is released when the file is closed or the process exits. */
  export function tryLock(fd: number, options?: { shared: boolean }): boolean;
}
