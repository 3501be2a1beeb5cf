/** Every environment variable that Kolmo reads. The CLI help and docs/reference/settings.md are generated from this. */
import { invalidInput } from './errors.js';
import { LIMITS, MIN_ADMIN_KEY_LENGTH } from './limits.js';

export interface Setting {
  readonly meaning: string;
  /** The behaviour when it is not set. */
  readonly unset: string;
  /** The commands that read it. */
  readonly commands: readonly string[];
}

export const LOG_LEVELS = ['error', 'warn', 'info', 'debug'];
export const DEFAULT_LOG_LEVEL = 'warn';

const DEFAULT_RESCAN_SECONDS = 60;

const WITH_UPLOADS = ['serve', 'worker', 'backup', 'restore'];

export const SETTINGS = {
  DATABASE_URL: {
    meaning: 'the URL of an external PostgreSQL database',
    unset: 'the embedded database in the data directory',
    commands: [...WITH_UPLOADS, 'keys'],
  },
  KOLMO_ADMIN_KEY: {
    meaning: `the admin key: random, and at least ${MIN_ADMIN_KEY_LENGTH} characters`,
    unset: 'one is generated, kept in the data directory and printed in a sign-in link',
    commands: ['serve', 'search', 'classify', 'import', 'keys', 'backup'],
  },
  KOLMO_PUBLIC_URL: {
    meaning: 'the URL at which browsers reach the server through a proxy, such as https://example.com/kolmo/',
    unset: "the root of the request's Host",
    commands: ['serve'],
  },
  KOLMO_LOG_LEVEL: {
    meaning: `one of ${LOG_LEVELS.join(', ')}`,
    unset: DEFAULT_LOG_LEVEL,
    commands: ['serve', 'worker'],
  },
  KOLMO_RATE_LIMIT: {
    meaning: 'the requests that a key may make in a minute, counted by each server process',
    unset: String(LIMITS.requestsAMinute),
    commands: ['serve'],
  },
  KOLMO_RESCAN_SECONDS: {
    meaning:
      'the interval between listings of a watched directory, which find the changes on a network share',
    unset: String(DEFAULT_RESCAN_SECONDS),
    commands: ['serve', 'worker'],
  },
  KOLMO_MEASURE_FILES: {
    meaning: 'files with measures of your own, parted as in PATH, beside those of --measure-file',
    unset: 'none',
    commands: ['serve', 'worker', 'search', 'distance', 'eval', 'measures'],
  },
  KOLMO_CACHE_DIR: {
    meaning: "where a folder's hashes, features and index are cached",
    unset: "your user's cache folder, such as ~/.cache/kolmo",
    commands: ['search', 'classify', 'duplicates', 'eval'],
  },
  KOLMO_SHARD_URLS: {
    meaning:
      'the URLs of PostgreSQL databases with pgvector, separated by spaces, for indexes of kind SHARDS',
    unset: 'every index is in memory',
    commands: ['serve', 'worker'],
  },
  KOLMO_S3_BUCKET: {
    meaning: 'an existing S3 bucket for uploaded files',
    unset: 'they are kept in the data directory',
    commands: WITH_UPLOADS,
  },
  KOLMO_S3_PREFIX: {
    meaning: 'what goes before each name in the bucket',
    unset: 'nothing',
    commands: WITH_UPLOADS,
  },
  KOLMO_S3_PATH_STYLE: {
    meaning: "true puts the bucket in the URL's path, as SeaweedFS and MinIO need",
    unset: 'false',
    commands: WITH_UPLOADS,
  },
  KOLMO_CLAIM_UPLOADS: {
    meaning: "true starts although the uploaded files are missing or another database's",
    unset: 'false',
    commands: ['serve', 'worker'],
  },
  // The AWS SDK reads these itself.
  AWS_ENDPOINT_URL_S3: { meaning: 'the address of the S3 store', unset: "Amazon's", commands: WITH_UPLOADS },
  AWS_REGION: { meaning: "the bucket's region", unset: "the AWS SDK's default", commands: WITH_UPLOADS },
  AWS_ACCESS_KEY_ID: {
    meaning: 'the id of a key for the bucket',
    unset: "the AWS SDK's other sources of credentials",
    commands: WITH_UPLOADS,
  },
  AWS_SECRET_ACCESS_KEY: { meaning: 'the secret of that key', unset: 'the same', commands: WITH_UPLOADS },
  AWS_REQUEST_CHECKSUM_CALCULATION: {
    meaning: 'WHEN_SUPPORTED sends a checksum header with each upload, as a bucket with Object Lock needs',
    unset: 'WHEN_REQUIRED',
    commands: WITH_UPLOADS,
  },
} satisfies Record<string, Setting>;

/** An empty variable counts as unset, since that is how Compose files and shells pass on an absent one. */
export function setting(name: keyof typeof SETTINGS): string | undefined {
  return process.env[name] || undefined;
}

/** A setting of the environment that is true or false. */
export function readBooleanSetting(name: Parameters<typeof setting>[0]): boolean {
  const text = setting(name)?.trim() || 'false';
  if (text === 'true' || text === 'false') return text === 'true';
  throw invalidInput(`Expected true or false for ${name}, but received "${text}".`);
}

export function getRescanSeconds(): number {
  const text = setting('KOLMO_RESCAN_SECONDS');
  const seconds = Number(text ?? DEFAULT_RESCAN_SECONDS);
  if (seconds >= 1) return seconds;
  throw invalidInput(`Expected a number of at least 1 for KOLMO_RESCAN_SECONDS, but received "${text}".`);
}
