import { Braces, Ellipsis, Group, Tag, Trash2, Ungroup, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { Button, IconButton } from '@/components/button';
import { Keys } from '@/components/keys';
import { Menu, MenuItem, MenuSeparator } from '@/components/menu';
import { Swatch } from '@/components/swatch';
import { formatCount } from '@/lib/format';
import { useShortcuts } from '@/lib/shortcuts';
import { useEdit } from '@/shared/history/edits';
import type { GridView } from '@/shared/images/grid';
import { LabelPicker } from '@/shared/labelling/label-picker';
import { DIGITS, useNumberKeys } from '@/shared/labelling/number-keys';
import { useRelabel } from '@/shared/labelling/relabel';
import type { Selection, FullList } from '@/shared/labelling/selection';
import {
  DeleteImagesDialog,
  GroupDialog,
  MetadataDialog,
  type ActionTarget,
} from '@/shared/labelling/selection-dialogs';

const UngroupMutation = graphql(`
  mutation RemoveFromGroup($collection: String!, $name: String!, $images: ImageSelection!) {
    edit: removeFromGroup(collection: $collection, name: $name, images: $images) {
      id
      summary
    }
  }
`);

interface LabelBarProps {
  selection: Selection;
  total: number;
  /** The image under its cursor is acted on while nothing is selected. */
  view: GridView;
  fullList?: FullList;
}

const DIALOGS = { group: GroupDialog, metadata: MetadataDialog, delete: DeleteImagesDialog };
type Dialog = keyof typeof DIALOGS | 'add' | 'remove';

/** The bar below a grid, and the keys that act on its selection. */
export function LabelBar({ selection, total, view, fullList }: LabelBarProps): ReactNode {
  const collection = useCollection().name;
  const group = fullList?.filter.group;
  const { labelsByDigit } = useNumberKeys();
  const relabel = useRelabel();
  const ungroup = useEdit(UngroupMutation, { onDone: selection.clear });
  const { current, cursorIndex } = view;
  const isSelecting = selection.count > 0;
  const visibleImages = view.visibleImages.filter((image) =>
    isSelecting ? selection.has(image) : image.key === current?.key,
  );
  const scope = isSelecting ? selection : current && { count: 1, images: { keys: [current.key] } };
  const chosen: ActionTarget | undefined = scope && {
    count: scope.count,
    images: scope.images,
    visibleImages: visibleImages.map((image) => ({ ...image, listId: fullList?.listId })),
    cursorIndex: isSelecting
      ? view.start + Math.max(0, view.visibleImages.indexOf(visibleImages[0]))
      : cursorIndex,
  };
  // A dialog keeps the images that it was opened for, whatever the list does meanwhile.
  const [dialog, setDialog] = useState<{ kind: Dialog; target: ActionTarget }>();
  const open = (kind: Dialog): void => setDialog(chosen && { kind, target: chosen });
  const close = (): void => setDialog(undefined);

  const change = (target: typeof chosen, verb: 'add' | 'remove', name: string | undefined): void => {
    if (!target || name === undefined) return;
    const { images, visibleImages, cursorIndex } = target;
    void relabel({ images, visibleImages, [verb]: name, target: cursorIndex }).then(
      (isSaved) => isSaved || selection.restore(),
    );
    // What is labelled often leaves the list, and must not stay selected out of sight.
    selection.clear();
  };
  const getLabelName = (keys: string): string | undefined =>
    labelsByDigit[DIGITS.indexOf(keys.at(-1)!)]?.name;
  useShortcuts('Labels', [
    {
      keys: DIGITS,
      label: 'Add the label with this number',
      run: (keys) => change(chosen, 'add', getLabelName(keys)),
    },
    { keys: 't', label: 'Add a label by name', run: () => open('add') },
    { keys: 'shift+t', label: 'Remove a label', run: () => open('remove') },
    { keys: 'mod+a', label: 'Select all', run: selection.selectAll },
    { keys: 'escape', label: 'Select none', run: selection.clear, enabled: selection.count > 0 },
    { keys: 'delete', label: 'Delete from the collection', run: () => open('delete') },
  ]);

  const renderDialog = ({ kind, target }: NonNullable<typeof dialog>): ReactNode => {
    if (kind === 'add' || kind === 'remove')
      return (
        <LabelPicker
          verb={kind}
          count={target.count}
          onPick={(name) => change(target, kind, name)}
          onClose={close}
        />
      );
    const SelectedDialog = DIALOGS[kind];
    return <SelectedDialog {...target} onDone={selection.clear} onClose={close} />;
  };

  return (
    <section
      aria-label="Labelling"
      className="flex shrink-0 flex-wrap items-center gap-x-1 gap-y-1.5 border-t px-3 py-2"
    >
      <p aria-live="polite" className="font-medium whitespace-nowrap tabular-nums empty:hidden">
        {selection.count > 0 && `${formatCount(selection.count)} selected`}
      </p>
      {selection.count > 0 && (
        <IconButton icon={X} label="Select none" keys="escape" onClick={selection.clear} />
      )}
      {selection.count < total && (
        <Button variant="ghost" className="px-2" onClick={selection.selectAll}>
          Select all<span className="max-sm:hidden">{formatCount(total)}</span>
        </Button>
      )}
      <div
        className={`flex min-w-0 flex-1 gap-1 max-md:order-last max-md:basis-full max-md:overflow-x-auto md:flex-wrap ${chosen ? '' : 'max-md:hidden'}`}
        role="group"
        aria-label="Labels with a number key"
      >
        {labelsByDigit.map(
          (digitLabel, index) =>
            digitLabel && (
              <Button
                key={digitLabel.id}
                className="max-w-44 pr-1.5 pl-2 font-normal"
                disabled={!chosen}
                onClick={() => change(chosen, 'add', digitLabel.name)}
              >
                <Swatch colour={digitLabel.colour} />
                <span className="truncate">{digitLabel.name}</span>
                <Keys keys={DIGITS[index]} />
              </Button>
            ),
        )}
        {!labelsByDigit.some(Boolean) && (
          <p className="self-center px-2 text-muted">
            Select pictures by dragging or with X, then label them with T.
          </p>
        )}
      </div>
      <Button icon={Tag} className="ml-auto" disabled={!chosen} onClick={() => open('add')}>
        Label…
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label="More actions" disabled={!chosen} />}>
        <MenuItem icon={X} keys="shift+t" onSelect={() => open('remove')}>
          Remove a label…
        </MenuItem>
        <MenuItem icon={Group} onSelect={() => open('group')}>
          Put in a query group…
        </MenuItem>
        {group && chosen && (
          <MenuItem
            icon={Ungroup}
            onSelect={() => ungroup.mutate({ collection, name: group, images: chosen.images })}
          >
            Take out of this group
          </MenuItem>
        )}
        <MenuItem icon={Braces} onSelect={() => open('metadata')}>
          Set metadata…
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger keys="delete" onSelect={() => open('delete')}>
          Delete…
        </MenuItem>
      </Menu>
      {dialog && renderDialog(dialog)}
    </section>
  );
}
