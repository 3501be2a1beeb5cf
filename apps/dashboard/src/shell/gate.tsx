import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useEffect, useSyncExternalStore, type ReactNode } from 'react';
import { signIn, useViewer } from '@/api/session';
import { Loaded, Loading } from '@/components/states';
import { isFirstVisit } from '@/features/collections/landing';
import { parseLinkKey } from '@/features/sign-in/link';
import { SignInPage } from '@/features/sign-in/sign-in-page';
import { getCurrentHref } from '@/lib/params';
import { showError } from '@/lib/toast';

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** Shows its children to a signed-in user only, and signs in with the key of a link. */
export function Gate({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  // Undefined in the exported HTML, which therefore holds no page and no data.
  const hash = useSyncExternalStore(
    onHashChange,
    () => location.hash,
    () => undefined,
  );
  const linkKey = hash && parseLinkKey(hash);
  const attempt = useMutation({ mutationFn: signIn });
  const { mutate, reset, error } = attempt;
  useEffect(() => {
    if (!linkKey) return;
    const address = getCurrentHref();
    history.replaceState(history.state, '', location.pathname + location.search);
    // The router keeps its own copy of the URL.
    router.replace(address);
    isFirstVisit.set(address === '/');
    mutate(linkKey);
  }, [linkKey, mutate, router]);

  const ready = hash !== undefined && !linkKey && !attempt.isPending;
  const viewer = useViewer(ready);
  const viewerName = viewer.data?.name;
  useEffect(() => {
    if (!error || viewerName === undefined) return;
    showError(`The sign-in link did not work. You are still signed in as ${viewerName}.`);
    reset();
  }, [error, viewerName, reset]);
  if (ready && viewer.data) return children;
  return (
    <main className="flex min-h-dvh">
      {ready || viewer.data === null ? (
        <Loaded query={viewer} what="Kolmo">
          {() => <SignInPage onSubmit={mutate} attempt={attempt} />}
        </Loaded>
      ) : (
        <Loading />
      )}
    </main>
  );
}
