/** How commands reach a running server. */
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { KolmoError } from '@kolmo/core';
import { getAddressPath, defaultDataDir, readAdminKey } from '@kolmo/server/paths';
import { setting } from '@kolmo/server/settings';
import { type Command, InvalidArgumentError, Option } from 'commander';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 4000;
/** In base64, with a batch before it, this still fits the 256 MB that the server takes in a request. */
export const MAX_UPLOAD_BYTES = 170e6;
const DEFAULT_URL = `http://${DEFAULT_HOST}:${DEFAULT_PORT}`;
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export interface ClientOptions {
  url?: string;
  key?: string;
  dataDir: string;
}

interface Answer<Data> {
  data?: Data | null;
  errors?: { message: string; extensions?: { code?: string } }[];
}

export function addClientOptions(command: Command): Command {
  return command
    .option(
      '--url <url>',
      `the address of the server (default: that of the data directory's server, or ${DEFAULT_URL})`,
      serverUrl,
    )
    .option('--key <key>', 'the key to use (default: KOLMO_ADMIN_KEY, or the one in the data directory)')
    .option('--data-dir <dir>', 'the data directory of a server on this machine', defaultDataDir());
}

/** Adds `--collection` and the client's options. `localOptions` names those that apply only to a directory. */
export function addCollectionOptions(command: Command, description: string, localOptions: string[]): Command {
  const conflicts = [
    ...localOptions,
    'workingSize',
    'patches',
    'window',
    'channels',
    'pages',
    'vectors',
    'names',
    'encoding',
  ];
  command.addOption(new Option('--collection <name>', description).conflicts(conflicts));
  return addClientOptions(command).hook('preAction', () => {
    const { url, key, collection } = command.opts<ClientOptions & { collection?: string }>();
    if ((url ?? key) !== undefined && collection === undefined)
      command.error("error: options '--url' and '--key' need '--collection <name>'");
  });
}

/** Takes the server's address with or without `/graphql`, and its sign-in link too. */
function serverUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InvalidArgumentError(`Expected an address such as ${DEFAULT_URL}.`);
  return url.origin + url.pathname.replace(/(\/graphql)?\/*$/, '');
}

export class Client {
  constructor(
    private readonly url: string,
    private readonly key: string,
    /** Whether the server runs on this machine. */
    readonly local: boolean,
  ) {}

  static async connect({ url: named, key: given, dataDir }: ClientOptions): Promise<Client> {
    const url = named ?? (await readFile(getAddressPath(dataDir), 'utf8').catch(() => DEFAULT_URL)).trim();
    const local = !named || THIS_MACHINE.test(new URL(url).hostname);
    // The key of the server on this machine is not for any other server's eyes.
    const key = (given ?? setting('KOLMO_ADMIN_KEY'))?.trim() || (local && (await readAdminKey(dataDir)));
    if (key) return new Client(url, key, local);
    const where = local ? ', or give the --data-dir of the running server' : '';
    throw new KolmoError(
      'UNAUTHENTICATED',
      `There is no key for ${url}. Set KOLMO_ADMIN_KEY or --key${where}.`,
    );
  }

  /** A GraphQL error becomes a KolmoError with the server's code. */
  async request<Data>(query: string, variables: object = {}): Promise<Data> {
    const body = JSON.stringify({ query, variables });
    return this.read(await this.send(`${this.url}/graphql`, { method: 'POST', body }, 'application/json'));
  }

  /** Calls a file route, such as `/files/NAME?collection=…`. With a `body`, it uploads. */
  async file(path: string, body?: Blob): Promise<Response> {
    const response = await this.send(
      this.url + path,
      body ? { method: 'POST', body } : {},
      'application/octet-stream',
    );
    return response.ok ? response : this.read(response);
  }

  /** Downloads a URL that is relative to the server's origin, such as `Image.thumbnailUrl`. */
  async download(path: string): Promise<Uint8Array> {
    const response = await this.send(new URL(this.url).origin + path, {}, 'application/octet-stream');
    return response.ok ? response.bytes() : this.read(response);
  }

  private async send(url: string, init: RequestInit, type: string): Promise<Response> {
    const headers = { authorization: `Bearer ${this.key}`, 'content-type': type };
    for (;;) {
      const response = await fetch(url, { ...init, headers }).catch(
        ({ cause }: { cause?: NodeJS.ErrnoException }) => {
          const why = cause?.code ?? cause?.message ?? 'the request is not valid';
          throw new KolmoError(
            'UNREACHABLE',
            `No server answers at ${this.url} (${why}). Start kolmo serve, or set --url.`,
          );
        },
      );
      const seconds = Number(response.headers.get('retry-after'));
      if (response.status !== 429 || !(seconds > 0)) return response;
      await response.body?.cancel();
      await sleep(seconds * 1000);
    }
  }

  private async read<Data>(response: Response): Promise<Data> {
    const { data, errors } = Object(await response.json().catch(() => ({}))) as Answer<Data>;
    if (errors?.length) throw new KolmoError(errors[0].extensions?.code ?? 'SERVER_ERROR', errors[0].message);
    if (data) return data;
    throw new KolmoError(
      'UNREACHABLE',
      `${this.url} answered with HTTP ${response.status}, and not in GraphQL. Check --url.`,
    );
  }
}
