import { resolve } from 'node:path';

export function isBucketUrl(text: string): boolean {
  return /^s3:\/\//i.test(text);
}

/** `npm start` runs in the package's directory, but the user typed the path somewhere else. */
export function userPath(path: string): string {
  const { npm_lifecycle_event: script, npm_package_name: name, INIT_CWD: typedIn = '' } = process.env;
  return resolve(script === 'start' && name === 'kolmo' ? typedIn : '', path);
}

/** Parses a repeatable option that takes a directory or an S3 prefix. */
export function collectLocations(text: string, locations: string[] = []): string[] {
  return [...locations, isBucketUrl(text) ? text : userPath(text)];
}

/** Parses an option that may be repeated. */
export function collectPaths(path: string, paths: string[] = []): string[] {
  return [...paths, userPath(path)];
}
