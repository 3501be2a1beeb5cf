import { ROLES } from '../../platform/auth/viewer.js';
import { builder } from '../../platform/graphql/builder.js';
import { createKey, listKeys, revokeKey, type KeyDescription } from './repository.js';

export const RoleType = builder.enumType('Role', {
  description:
    'A reader searches and reads, a curator also changes what a collection holds, and an admin does all.',
  values: Object.fromEntries(ROLES.map((value) => [value.toUpperCase(), { value }])),
});

const KeyType = builder.objectRef<KeyDescription>('Key').implement({
  fields: (t) => ({
    name: t.exposeString('name'),
    role: t.expose('role', { type: RoleType }),
    collections: t.exposeStringList('collections', {
      nullable: true,
      description: 'The only collections that it reaches. Null if it reaches all.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

const NewKeyType = builder.objectRef<{ key: KeyDescription; secret: string }>('NewKey').implement({
  fields: (t) => ({
    key: t.expose('key', { type: KeyType }),
    secret: t.exposeString('secret', { description: 'What its holder sends. It cannot be read again.' }),
  }),
});

builder.queryField('keys', (t) =>
  t.field({
    authScopes: { role: 'admin' },
    type: [KeyType],
    description: 'All keys but the admin key.',
    resolve: (_, __, { services }) => listKeys(services.db),
  }),
);

builder.mutationFields((t) => ({
  createKey: t.field({
    authScopes: { role: 'admin' },
    type: NewKeyType,
    args: {
      name: t.arg.string({
        required: true,
        description: 'Who holds it. Changes to labels are recorded under it.',
      }),
      role: t.arg({ type: RoleType, required: true }),
      collections: t.arg.stringList({ description: 'Omitted, it reaches all collections.' }),
    },
    async resolve(_, request, { services, viewer, reply }) {
      const created = await createKey(services.db, request);
      reply?.log.info({ created: created.key, by: viewer?.name }, 'A key was created.');
      return created;
    },
  }),
  revokeKey: t.boolean({
    authScopes: { role: 'admin' },
    description: 'Ends a key at once, with its sessions, subscriptions and picture URLs.',
    args: { name: t.arg.string({ required: true }) },
    async resolve(_, { name }, { services, viewer, reply }) {
      await revokeKey(services.db, name);
      services.access.events.emit('withdrawn');
      reply?.log.info({ revoked: name, by: viewer?.name }, 'A key was revoked.');
      return true;
    },
  }),
}));
