import { Ellipsis, Keyboard, Merge, Pencil, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { findLabel, type Label } from '@/api/labels';
import { usePermission } from '@/api/role';
import { Button, IconButton } from '@/components/button';
import { Dialog } from '@/components/dialog';
import { Keys } from '@/components/keys';
import { Menu, MenuItem, MenuSeparator } from '@/components/menu';
import { NameDialog } from '@/components/name-dialog';
import { formatCount } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { useEdit } from '@/shared/history/edits';
import { DIGITS } from '@/shared/labelling/number-keys';

const Rename = graphql(`
  mutation RenameLabel($collection: String!, $name: String!, $to: String!) {
    edit: renameLabel(collection: $collection, name: $name, to: $to) {
      id
      summary
    }
  }
`);
const MergeInto = graphql(`
  mutation MergeLabel($collection: String!, $name: String!, $into: String!) {
    edit: mergeLabels(collection: $collection, names: [$name], into: $into) {
      id
      summary
    }
  }
`);
const Colour = graphql(`
  mutation ColourLabel($collection: String!, $name: String!, $colour: String!) {
    edit: setLabelColour(collection: $collection, name: $name, colour: $colour) {
      id
      summary
    }
  }
`);
const Delete = graphql(`
  mutation DeleteLabel($collection: String!, $name: String!) {
    edit: deleteLabel(collection: $collection, name: $name) {
      id
      summary
    }
  }
`);

interface LabelRowProps {
  label: Label;
  labels: readonly Label[];
  /** The count that fills a bar. */
  maxCount: number;
  suggestedCount: number;
  digit: string | undefined;
  onPin: (digit: string) => void;
}

export function LabelRow({
  label,
  labels,
  maxCount,
  suggestedCount,
  digit,
  onPin,
}: LabelRowProps): ReactNode {
  const { name, colour, imageCount } = label;
  const collection = useCollection().name;
  const [dialog, setDialog] = useState<'rename' | 'merge' | 'key'>();
  const close = (): void => setDialog(undefined);
  const rename = useEdit(Rename, { onDone: close, inlineError: true });
  const merge = useEdit(MergeInto, { onDone: close, inlineError: true });
  const recolour = useEdit(Colour);
  const remove = useEdit(Delete);
  return (
    <li className="flex items-center gap-2 py-1.5 pr-2 pl-3">
      <input
        key={colour}
        type="color"
        aria-label={`Colour of ${name}`}
        defaultValue={colour}
        disabled={!usePermission('curator')}
        className="size-6 shrink-0 cursor-pointer appearance-none p-1 [&::-moz-color-swatch]:rounded-full [&::-moz-color-swatch]:border-0 [&::-webkit-color-swatch]:rounded-full [&::-webkit-color-swatch]:border-0 [&::-webkit-color-swatch-wrapper]:p-0"
        // React's onChange fires for every colour that the pointer passes over.
        ref={(input) => {
          if (input) input.onchange = () => recolour.mutate({ collection, name, colour: input.value });
        }}
      />
      <CountLink
        href={getCollectionHref(collection, '', { label: name })}
        count={imageCount}
        maxCount={maxCount}
        colour={colour}
      >
        <span className="truncate font-medium">{name}</span>
        {digit && <Keys keys={digit} />}
        {suggestedCount > 0 && (
          <span className="shrink-0 text-xs text-muted max-sm:hidden">
            {formatCount(suggestedCount)} suggested
          </span>
        )}
      </CountLink>
      <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} needs="curator" />}>
        <MenuItem icon={Pencil} onSelect={() => setDialog('rename')}>
          Rename…
        </MenuItem>
        <MenuItem icon={Merge} onSelect={() => setDialog('merge')}>
          Merge into…
        </MenuItem>
        <MenuItem icon={Keyboard} onSelect={() => setDialog('key')}>
          Number key…
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onSelect={() => remove.mutate({ collection, name })}>
          Delete
        </MenuItem>
      </Menu>
      {dialog === 'rename' && (
        <NameDialog
          title={`Rename “${name}”`}
          submitLabel="Rename"
          initial={name}
          action={rename}
          onSubmit={(to) => rename.mutate({ collection, name, to })}
          onClose={close}
        />
      )}
      {dialog === 'merge' && (
        <NameDialog
          title={`Merge “${name}” into`}
          description="Its images get the label that you name."
          submitLabel="Merge"
          choices={labels.flatMap((other) => (other === label ? [] : other.name))}
          action={merge}
          onSubmit={(into) =>
            merge.mutate({
              collection,
              name,
              into:
                findLabel(
                  labels.filter((other) => other !== label),
                  into,
                )?.name ?? into,
            })
          }
          onClose={close}
        />
      )}
      {dialog === 'key' && (
        <Dialog title={`Number key for “${name}”`} description="It holds in this browser." onClose={close}>
          <div className="flex flex-wrap gap-1.5 px-4 pt-0.5 pb-4">
            {DIGITS.map((option) => (
              <Button
                key={option}
                variant={option === digit ? 'primary' : 'secondary'}
                onClick={() => {
                  onPin(option);
                  close();
                }}
              >
                {option}
              </Button>
            ))}
          </div>
        </Dialog>
      )}
    </li>
  );
}

/** A count with its bar, which opens the images behind it. */
export function CountLink({
  href,
  count,
  maxCount,
  colour,
  children,
}: {
  href: string;
  count: number;
  maxCount: number;
  colour?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Link
      href={href}
      prefetch={false}
      className="flex h-8 min-w-0 flex-1 items-center gap-3 rounded-md px-2 hover:bg-wash"
    >
      <span className="flex min-w-0 flex-1 items-center gap-2">{children}</span>
      <span className="h-1.5 w-2/5 shrink-0 rounded-full bg-wash max-sm:hidden">
        <span
          className="block h-full rounded-full bg-muted"
          style={{ width: `${(100 * count) / Math.max(1, maxCount)}%`, backgroundColor: colour }}
        />
      </span>
      <span className="shrink-0 text-right tabular-nums sm:w-14">{formatCount(count)}</span>
    </Link>
  );
}
