import { Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollections } from '@/api/collection-list';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import { ROLES, type Role } from '@/api/role';
import { Button, IconButton } from '@/components/button';
import { Dialog, FormDialog } from '@/components/dialog';
import { Checkbox, Field, Input, SelectField, TextField } from '@/components/field';
import { BASE_PATH } from '@/lib/base-path';
import { showDone, showError } from '@/lib/toast';

const Create = graphql(`
  mutation CreateKey($name: String!, $role: Role!, $collections: [String!]) {
    createKey(name: $name, role: $role, collections: $collections) {
      secret
    }
  }
`);

export function NewKeyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const [role, setRole] = useState<Role>('READER');
  /** Null for all collections. */
  const [chosen, setChosen] = useState<string[] | null>(null);
  const collections = useCollections().data?.collections ?? [];
  const create = useAction(Create, { inlineError: true });
  if (create.data)
    return <SecretDialog name={name} secret={create.data.createKey.secret} onClose={onClose} />;
  return (
    <FormDialog
      title="New key"
      submitLabel="Create"
      action={create}
      isPersistent={create.isPending}
      disabled={chosen?.length === 0}
      onSubmit={() => create.mutate({ name, role, collections: chosen })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        hint="The person or program that will hold it. Changes to labels are recorded under this name."
        required
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <SelectField
        label="Role"
        hint={ROLES[role].description}
        value={role}
        onChange={(event) => setRole(event.target.value as Role)}
      >
        {Object.entries(ROLES).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
      <Checkbox
        label="All collections"
        hint="Those that are made later too."
        checked={!chosen}
        disabled={collections.length === 0}
        onChange={(event) => setChosen(event.target.checked ? null : [])}
      />
      {chosen && (
        <fieldset className="max-h-48 min-w-0 space-y-2 overflow-y-auto rounded-md border p-3 wrap-anywhere">
          <legend className="sr-only">Collections that it reaches</legend>
          {collections.map(({ name }) => (
            <Checkbox
              key={name}
              label={name}
              checked={chosen.includes(name)}
              onChange={({ target }) =>
                setChosen(target.checked ? [...chosen, name] : chosen.filter((other) => other !== name))
              }
            />
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}

function SecretDialog({
  name,
  secret,
  onClose,
}: {
  name: string;
  secret: string;
  onClose: () => void;
}): ReactNode {
  return (
    <Dialog
      title={`The key of “${name.trim()}”`}
      description="Copy it now. Kolmo keeps only its hash, and cannot show it again."
      isPersistent
      onClose={onClose}
    >
      <div className="space-y-4 overflow-y-auto px-4 pt-0.5 pb-4">
        <Copyable label="Key" hint="A program sends it as “Authorization: Bearer KEY”." text={secret} />
        <Copyable
          label="Sign-in link"
          hint="It holds the key, so send it privately."
          text={`${location.origin}${BASE_PATH}/#key=${secret}`}
        />
      </div>
      <div className="flex justify-end border-t px-4 py-3">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}

function Copyable({ label, hint, text }: { label: string; hint: string; text: string }): ReactNode {
  const copy = (): void => void navigator.clipboard.writeText(text).then(() => showDone('Copied'), showError);
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <div className="flex gap-1">
          <Input
            {...control}
            readOnly
            value={text}
            className="font-mono text-xs"
            onFocus={({ target }) => target.select()}
          />
          {/* Over plain HTTP, a browser gives only localhost the clipboard. */}
          {isSecureContext && (
            <IconButton icon={Copy} label={`Copy the ${label.toLowerCase()}`} onClick={copy} />
          )}
        </div>
      )}
    </Field>
  );
}
