/** libpq's TLS parameters, which pg reads differently: it verifies the host in every mode and never falls back. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';

/** The URL parameters that `listTlsOptions` interprets, each with the environment variable of its default. */
export const TLS_PARAMETERS = {
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  sslpassword: undefined,
} as const;

const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];

function readParameter(parameters: URLSearchParams, name: keyof typeof TLS_PARAMETERS): string | undefined {
  const variable = TLS_PARAMETERS[name];
  return parameters.get(name) || (variable && process.env[variable]) || undefined;
}

/** Reads the file at `path`, or else libpq's default file if that exists. */
function readPemFile(path: string | undefined, defaultName: string): string | undefined {
  if (path) return readFileSync(path, 'utf8');
  const { APPDATA = '' } = process.env;
  const directory =
    process.platform === 'win32' ? join(APPDATA, 'postgresql') : join(homedir(), '.postgresql');
  const defaultPath = join(directory, defaultName);
  return existsSync(defaultPath) ? readFileSync(defaultPath, 'utf8') : undefined;
}

/** The values of pg's `ssl` option to try, in order. */
export function listTlsOptions(
  parameters: URLSearchParams,
  dependencies: string,
): (ConnectionOptions | false)[] {
  const rootPath = readParameter(parameters, 'sslrootcert');
  const usesSystemRoots = rootPath === 'system';
  // `ssl=true` is pg's own parameter, with which it has always verified the host.
  const verifiesByDefault = usesSystemRoots || ['true', '1'].includes(parameters.get('ssl') ?? '');
  const mode = readParameter(parameters, 'sslmode') ?? (verifiesByDefault ? 'verify-full' : 'prefer');
  if (!SSL_MODES.includes(mode))
    throw new Error(`sslmode must be one of ${SSL_MODES.join(', ')}, not "${mode}"`);
  if (usesSystemRoots && mode !== 'verify-full')
    throw new Error('sslrootcert=system needs sslmode=verify-full');
  const isUnixSocket = dependencies.startsWith('/');
  if (mode === 'disable' || isUnixSocket) return [false];

  const ca = usesSystemRoots ? undefined : readPemFile(rootPath, 'root.crt');
  if (mode === 'verify-ca' && !ca)
    throw new Error('sslmode=verify-ca needs a root certificate in sslrootcert');
  const tls: ConnectionOptions = {
    // pg names the host to Node only if it is not an IP address, and Node would otherwise verify "localhost".
    host: dependencies,
    ca,
    cert: readPemFile(readParameter(parameters, 'sslcert'), 'postgresql.crt'),
    key: readPemFile(readParameter(parameters, 'sslkey'), 'postgresql.key'),
    passphrase: readParameter(parameters, 'sslpassword'),
    // libpq verifies the chain in every mode once it has a root certificate.
    rejectUnauthorized: mode === 'verify-full' || ca !== undefined,
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}
