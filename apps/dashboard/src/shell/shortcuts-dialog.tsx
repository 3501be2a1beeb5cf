import type { ReactNode } from 'react';
import { Dialog } from '@/components/dialog';
import { Keys } from '@/components/keys';
import { registry } from '@/lib/shortcuts';
import { useStore } from '@/lib/store';

/** These groups come after the page's own. */
const GLOBAL_GROUPS = ['Anywhere', 'Go to'];
/** A longer run of keys, such as the digits, shows by its ends. */
const MAX_KEYS = 4;

export function ShortcutsDialog({ onClose }: { onClose: () => void }): ReactNode {
  // A page may bind a shortcut of the shell again.
  const shortcuts = [...new Map(useStore(registry).map((item) => [item.group + item.label, item])).values()];
  const names = [...new Set(shortcuts.map(({ group }) => group))].sort();
  const groups = [...names.filter((name) => !GLOBAL_GROUPS.includes(name)), ...GLOBAL_GROUPS];
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose} className="max-w-2xl">
      <div
        tabIndex={0}
        role="group"
        aria-label="Shortcuts on this page"
        className="overflow-y-auto px-4 outline-none"
      >
        <div className="gap-x-10 sm:columns-2">
          {groups.map((group) => (
            <section key={group} className="break-inside-avoid pb-5">
              <h3 className="mb-1 text-xs font-medium text-muted">{group}</h3>
              <dl>
                {shortcuts
                  .filter((shortcut) => shortcut.group === group)
                  .map(({ keys, label }) => (
                    <div key={label} className="flex items-center justify-between gap-4 py-1">
                      <dt>{label}</dt>
                      <dd className="flex flex-wrap justify-end gap-1">
                        {keys.length > MAX_KEYS ? (
                          <>
                            <Keys keys={keys[0]} /> to <Keys keys={keys.at(-1)!} />
                          </>
                        ) : (
                          keys.map((item) => <Keys key={item} keys={item} />)
                        )}
                      </dd>
                    </div>
                  ))}
              </dl>
            </section>
          ))}
        </div>
      </div>
    </Dialog>
  );
}
