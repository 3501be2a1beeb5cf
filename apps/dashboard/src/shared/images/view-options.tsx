import { Grid2x2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '@/components/button';
import { Checkbox, Field } from '@/components/field';
import { Popover } from '@/components/menu';
import { useShortcuts } from '@/lib/shortcuts';
import { createPreference, useStore } from '@/lib/store';

const SIZES = [72, 96, 128, 168, 216, 280, 360];

export const tileOptions = createPreference('tiles', { size: 168, whole: false, labels: true });

/** The toolbar button that sets how every image grid looks. */
export function ViewOptions(): ReactNode {
  const options = useStore(tileOptions);
  const change = (changes: Partial<typeof options>): void => tileOptions.set({ ...options, ...changes });
  const step = SIZES.indexOf(options.size);
  const resize = (to: number): void => change({ size: SIZES[to] ?? options.size });
  useShortcuts('View', [
    { keys: ['+', '='], label: 'Larger tiles', run: () => resize(step + 1) },
    { keys: '-', label: 'Smaller tiles', run: () => resize(step - 1) },
  ]);
  return (
    <Popover label="View options" trigger={<IconButton icon={Grid2x2} label="View options" />}>
      <Field label="Tile size">
        {(control) => (
          <input
            {...control}
            type="range"
            className="block w-full"
            max={SIZES.length - 1}
            value={step}
            aria-valuetext={`${options.size} pixels`}
            onChange={(event) => resize(event.target.valueAsNumber)}
          />
        )}
      </Field>
      <div className="space-y-2">
        <Checkbox
          label="Show pictures uncropped"
          checked={options.whole}
          onChange={(event) => change({ whole: event.target.checked })}
        />
        <Checkbox
          label="Show labels"
          checked={options.labels}
          onChange={(event) => change({ labels: event.target.checked })}
        />
      </div>
    </Popover>
  );
}
