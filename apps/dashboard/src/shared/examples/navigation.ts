import { useRouter, useSearchParams } from 'next/navigation';
import { chooseFiles } from '@/lib/choose-files';
import { storeExample } from '@/lib/example-store';
import { getCollectionHref } from '@/lib/params';
import { showError } from '@/lib/toast';

/** Opens the results for an image file, under the measure that is chosen now. */
export function useSearchByFile(): (collection: string, file: File) => void {
  const router = useRouter();
  const measure = useSearchParams().get('measure');
  return (collection, file) => {
    storeExample(file).then(
      (upload) => router.push(getCollectionHref(collection, 'similar', { upload, measure })),
      showError,
    );
  };
}

export function chooseExample(onChosen: (file: File) => void): void {
  void chooseFiles().then(([file]) => file && onChosen(file));
}
