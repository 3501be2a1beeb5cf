import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button, IconButton } from '@/components/button';
import { Card } from '@/components/card';
import type { GridImage } from '@/shared/images/grid-image';
import { usePatchedImages } from '@/shared/images/patches';
import { LabelInput } from '@/shared/labelling/label-input';
import { useRelabel } from '@/shared/labelling/relabel';

export function LabelsCard({ image }: { image: GridImage }): ReactNode {
  const patchedImage = usePatchedImages().get(image.key) ?? image;
  const { labels } = patchedImage;
  const [typed, setTyped] = useState('');
  const relabel = useRelabel();
  const addTyped = async (): Promise<void> => {
    setTyped('');
    if (!(await relabel({ visibleImages: [patchedImage], add: typed }))) setTyped((text) => text || typed);
  };
  return (
    <Card title="Labels" onSubmit={() => void addTyped()}>
      {labels.length > 0 && (
        <ul className="flex flex-wrap gap-1.5">
          {labels.map((label) => (
            <li
              key={label}
              className="flex max-w-full items-center gap-0.5 rounded-full border border-edge pl-2.5"
            >
              <span className="truncate">{label}</span>
              <IconButton
                icon={X}
                label={`Remove ${label}`}
                needs="curator"
                className="size-6 rounded-full"
                onClick={() => void relabel({ visibleImages: [patchedImage], remove: label })}
              />
            </li>
          ))}
        </ul>
      )}
      <div className="flex gap-2">
        <LabelInput
          aria-label="New label"
          placeholder="A label"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Button type="submit" needs="curator">
          Add
        </Button>
      </div>
    </Card>
  );
}
