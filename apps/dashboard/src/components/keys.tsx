import type { ReactNode } from 'react';

const SYMBOLS: Record<string, string> = {
  arrowleft: '←',
  arrowright: '→',
  arrowup: '↑',
  arrowdown: '↓',
  escape: 'Esc',
  pageup: 'PgUp',
  pagedown: 'PgDn',
};

function getKeySymbol(key: string): string {
  if (key === 'mod') return /Mac|iPad|iPhone/.test(navigator.userAgent) ? '⌘' : 'Ctrl';
  return SYMBOLS[key] ?? key[0].toUpperCase() + key.slice(1);
}

/** Draws a shortcut such as 'g j' or 'mod+z' as key caps. */
export function Keys({ keys }: { keys: string }): ReactNode {
  return (
    <span className="inline-flex shrink-0 gap-1">
      {keys.split(/ |\+(?=.)/).map((key, index) => (
        <kbd
          key={index}
          className="grid h-5 min-w-5 place-items-center rounded border border-edge px-1 font-sans text-[0.6875rem] text-muted"
        >
          {getKeySymbol(key)}
        </kbd>
      ))}
    </span>
  );
}
