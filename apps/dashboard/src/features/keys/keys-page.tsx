import { KeyRound, Lock, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { graphql, type ResultOf } from '@/api/graphql';
import { useAction, useApi } from '@/api/hooks';
import { ROLES, useDenialReason } from '@/api/role';
import { Button } from '@/components/button';
import { FormDialog } from '@/components/dialog';
import { Page, PageBody } from '@/components/page';
import { Empty, Loaded } from '@/components/states';
import { NewKeyDialog } from '@/features/keys/new-key-dialog';
import { formatInstant } from '@/lib/format';
import { useShortcuts } from '@/lib/shortcuts';

const KeysQuery = graphql(`
  query Keys {
    keys {
      name
      role
      collections
      createdAt
    }
  }
`);

const Revoke = graphql(`
  mutation RevokeKey($name: String!) {
    revokeKey(name: $name)
  }
`);

export function KeysPage(): ReactNode {
  const refusal = useDenialReason('admin');
  const query = useApi(KeysQuery, {}, { enabled: !refusal });
  const [creating, setCreating] = useState(false);
  const create = (): void => setCreating(true);
  useShortcuts('Keys', [{ keys: 'n', label: 'New key', run: create, enabled: !refusal }]);
  return (
    <Page
      title="Keys"
      actions={
        <Button icon={Plus} needs="admin" onClick={create}>
          New key
        </Button>
      }
    >
      <PageBody>
        {refusal ? (
          <Empty icon={Lock} title="Keys are managed by an admin">
            {refusal}
          </Empty>
        ) : (
          <Loaded query={query} what="the keys">
            {({ keys }) =>
              keys.length === 0 ? (
                <Empty
                  icon={KeyRound}
                  title="Give each person and program a key"
                  actions={
                    <Button variant="primary" icon={Plus} onClick={create}>
                      Create a key
                    </Button>
                  }
                >
                  Only the admin key exists so far. A key of one’s own can be read-only or kept to some
                  collections, and shows who changed which labels.
                </Empty>
              ) : (
                <>
                  <ul aria-label="Keys" className="divide-y rounded-xl border">
                    {keys.map((key) => (
                      <KeyRow key={key.name} {...key} />
                    ))}
                  </ul>
                  <p className="px-1 text-xs text-muted">
                    The admin key is not listed. It is set where the server starts.
                  </p>
                </>
              )
            }
          </Loaded>
        )}
      </PageBody>
      {creating && <NewKeyDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}

function KeyRow({
  name,
  role,
  collections,
  createdAt,
}: ResultOf<typeof KeysQuery>['keys'][number]): ReactNode {
  const [revoking, setRevoking] = useState(false);
  const close = (): void => setRevoking(false);
  const revoke = useAction(Revoke, { inlineError: true, onDone: close });
  return (
    <li className="flex items-center gap-3 px-4 py-3">
      <KeyRound className="text-muted max-sm:hidden" />
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2">
          <span className="truncate font-medium">{name}</span>
          <span className="rounded-full border px-2 text-xs">{ROLES[role].label}</span>
        </p>
        <p className="mt-0.5 text-xs wrap-anywhere text-muted">
          {collections ? collections.join(', ') || 'Its collections are deleted' : 'All collections'} ·{' '}
          {formatInstant(createdAt)}
        </p>
      </div>
      <Button variant="danger" aria-label={`Revoke ${name}`} onClick={() => setRevoking(true)}>
        Revoke
      </Button>
      {revoking && (
        <FormDialog
          title={`Revoke “${name}”`}
          submitLabel="Revoke"
          action={revoke}
          onSubmit={() => revoke.mutate({ name })}
          onClose={close}
        >
          <p className="text-muted">
            The key stops working at once, and whoever uses it is signed out. This cannot be undone. The
            labels that it made stay.
          </p>
        </FormDialog>
      )}
    </li>
  );
}
