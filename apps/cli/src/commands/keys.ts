import type { KeyFacts, KeyRequest } from '@kolmo/server/keys';
import { Option, type Command } from 'commander';
import { addClientOptions } from '../server/client.js';
import { collect } from '../terminal/options.js';
import { print, printJson, printTable, warn } from '../terminal/output.js';
import { onStore } from '../server/store.js';

/** A key as GraphQL gives it. */
type ServedKey = Omit<KeyFacts, 'role' | 'createdAt'> & { role: string; createdAt: string };

const KEY_FIELDS = 'name role collections createdAt';
const offline = (): Promise<typeof import('@kolmo/server/keys')> => import('@kolmo/server/keys');

function fromServer(key: ServedKey): KeyFacts {
  return { ...key, role: key.role.toLowerCase() as KeyFacts['role'], createdAt: new Date(key.createdAt) };
}

export function registerKeys(program: Command): void {
  const keys = program
    .command('keys')
    .description('list, create and revoke keys, whether or not the server runs');
  const commands = [
    keys
      .command('list', { isDefault: true })
      .description('list the keys, without their secrets')
      .action(list),
    keys
      .command('create')
      .description('create a key, and print it this once')
      .argument('<name>', 'who holds it; changes to labels are recorded under this name')
      .addOption(
        new Option('--role <role>', 'what it may do')
          .choices(['reader', 'curator', 'admin'])
          .default('reader'),
      )
      .option('--collection <name>', 'let it reach only this collection (repeatable)', collect)
      .action(create),
    keys
      .command('revoke')
      .description('end a key at once, with its sessions, subscriptions and picture URLs')
      .argument('<name>', "the key's name")
      .action(revoke),
  ];
  for (const command of commands) addClientOptions(command.option('--json', 'print JSON'));
}

async function list({ json }: { json?: boolean }, command: Command): Promise<void> {
  const keys = await onStore(command, {
    directly: (location) => offline().then(({ withDatabase, listKeys }) => withDatabase(location, listKeys)),
    throughServer: async (client) =>
      (await client.request<{ keys: ServedKey[] }>(`{ keys { ${KEY_FIELDS} } }`)).keys.map(fromServer),
  });
  if (json) return printJson({ keys });
  if (keys.length === 0)
    return print('There is no key but the admin key. Make one with: kolmo keys create NAME');
  printTable(
    ['name', 'role', 'collections', 'created'],
    keys.map(({ name, role, collections, createdAt }) => [
      name,
      role,
      collections ? collections.join(', ') || '(none)' : '(all)',
      createdAt.toISOString().slice(0, 10),
    ]),
  );
}

async function create(
  name: string,
  {
    role,
    collection: collections,
    json,
  }: { role: KeyRequest['role']; collection?: string[]; json?: boolean },
  command: Command,
): Promise<void> {
  const { key, secret } = await onStore(command, {
    directly: (location) =>
      offline().then(({ withDatabase, createKey }) =>
        withDatabase(location, (db) => createKey(db, { name, role, collections })),
      ),
    async throughServer(client) {
      const { createKey } = await client.request<{ createKey: { key: ServedKey; secret: string } }>(
        `mutation ($name: String!, $role: Role!, $collections: [String!]) {
          createKey(name: $name, role: $role, collections: $collections) { secret key { ${KEY_FIELDS} } }
        }`,
        { name, role: role.toUpperCase(), collections },
      );
      return { ...createKey, key: fromServer(createKey.key) };
    },
  });
  if (json) return printJson({ ...key, secret });
  warn(`Created the ${key.role} key "${key.name}". Copy it now: it cannot be shown again.`);
  print(secret);
}

async function revoke(name: string, { json }: { json?: boolean }, command: Command): Promise<void> {
  await onStore<unknown>(command, {
    directly: (location) =>
      offline().then(({ withDatabase, revokeKey }) => withDatabase(location, (db) => revokeKey(db, name))),
    throughServer: (client) =>
      client.request('mutation ($name: String!) { revokeKey(name: $name) }', { name }),
  });
  if (json) printJson({ revoked: name });
  else warn(`Revoked "${name}".`);
}
