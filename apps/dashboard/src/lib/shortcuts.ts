import { useEffect, useEffectEvent } from 'react';
import { createStore } from '@/lib/store';

export interface Shortcut {
  /** In lower case: a key ('x', 'arrowleft', 'space'), a chord ('mod+z', 'shift+x') or two keys in turn ('g j'). */
  keys: string | readonly string[];
  label: string;
  /** Left out where the browser does the work and the shortcut is only listed. Gets the keys that matched. */
  run?: (keys: string) => void;
  enabled?: boolean;
}

export interface RegisteredShortcut extends Omit<Shortcut, 'enabled'> {
  keys: readonly string[];
  group: string;
}

/** The shortcuts of what is on screen. Where two claim a key, the one mounted last has it. */
export const registry = createStore<readonly RegisteredShortcut[]>([]);

/** Registers shortcuts while the component is mounted. `?` lists them under `group`. */
export function useShortcuts(group: string, shortcuts: readonly Shortcut[]): void {
  const enabled = shortcuts.filter((shortcut) => shortcut.enabled !== false);
  const run = useEffectEvent((index: number, keys: string) => enabled[index].run?.(keys));
  // Serialized, so that a list that is recreated on each render registers once.
  const serialized = JSON.stringify(
    enabled.map((shortcut) => [[shortcut.keys].flat(), shortcut.label, Boolean(shortcut.run)]),
  );
  useEffect(() => {
    const registered = (JSON.parse(serialized) as [string[], string, boolean][]).map(
      ([keys, label, runs], index): RegisteredShortcut => ({
        group,
        keys,
        label,
        run: runs ? (matched) => run(index, matched) : undefined,
      }),
    );
    registry.set([...registry.get(), ...registered]);
    return () => registry.set(registry.get().filter((shortcut) => !registered.includes(shortcut)));
  }, [group, serialized]);
}

const SEQUENCE_MILLISECONDS = 1500;
const TAKES_KEYS =
  'input:not([type=checkbox]), textarea, select, [contenteditable], [role=dialog], [role=menu]';
/** Holding any other key would act on images that the user has not seen. */
const REPEATABLE_KEYS = /^(arrow|page|[-+=]$)/;
const TAKES_ACTIVATION = 'button, summary, input';

function getChord({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = key === ' ' ? 'space' : key.toLowerCase();
  // Shift is a part of typing '?' or '+', and on some layouts of typing digits.
  const shifted = shiftKey && /^[a-z]/.test(name);
  return `${ctrlKey || metaKey ? 'mod+' : ''}${shifted ? 'shift+' : ''}${name}`;
}

/** Sends key presses to the registry until the returned function is called. */
export function listenForShortcuts(): () => void {
  let previous = { chord: '', at: 0 };
  const onKeyDown = (event: KeyboardEvent): void => {
    const target = event.target as Element;
    if (event.defaultPrevented || event.altKey || target.closest(TAKES_KEYS)) return;
    const chord = getChord(event);
    if ((chord === 'space' || chord === 'enter') && target.closest(TAKES_ACTIVATION)) return;
    const recent = event.timeStamp - previous.at < SEQUENCE_MILLISECONDS;
    const candidates = recent ? [`${previous.chord} ${chord}`, chord] : [chord];
    previous = { chord, at: event.timeStamp };
    for (const keys of candidates) {
      const run = registry.get().findLast((shortcut) => shortcut.run && shortcut.keys.includes(keys))?.run;
      if (!run) continue;
      event.preventDefault();
      previous.chord = '';
      return event.repeat && !REPEATABLE_KEYS.test(keys) ? undefined : run(keys);
    }
  };
  document.addEventListener('keydown', onKeyDown);
  return () => document.removeEventListener('keydown', onKeyDown);
}
