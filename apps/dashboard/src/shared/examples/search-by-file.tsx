import { ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { Button } from '@/components/button';
import { chooseExample, useSearchByFile } from '@/shared/examples/navigation';

/** Made for a toolbar, unless it is `prominent`. */
export function SearchByFileButton({ prominent }: { prominent?: boolean }): ReactNode {
  const { name } = useCollection();
  const searchByFile = useSearchByFile();
  const choose = (): void => chooseExample((file) => searchByFile(name, file));
  return prominent ? (
    <Button variant="primary" icon={ScanSearch} onClick={choose}>
      Choose an image
    </Button>
  ) : (
    <Button variant="ghost" icon={ScanSearch} className="max-md:w-8 max-md:px-0" onClick={choose}>
      <span className="max-md:sr-only">Search by image</span>
    </Button>
  );
}
