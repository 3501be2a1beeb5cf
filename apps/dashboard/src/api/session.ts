import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { cache, STEADY, VIEWER_KEY } from '@/api/cache';
import { hasCode, request } from '@/api/client';
import { graphql, type ResultOf } from '@/api/graphql';
import { clearUploadedExamples } from '@/lib/example-store';

const ViewerQuery = graphql(`
  query Viewer {
    viewer {
      name
      role
      allCollections
    }
  }
`);
const SignIn = graphql(`
  mutation SignIn($key: String!) {
    signIn(key: $key) {
      name
      role
      allCollections
    }
  }
`);
const SignOut = graphql(`
  mutation SignOut {
    signOut
  }
`);

export type Viewer = ResultOf<typeof ViewerQuery>['viewer'];

/** The signed-in key, or null. */
export function useViewer(enabled = true): UseQueryResult<Viewer | null> {
  return useQuery({
    queryKey: VIEWER_KEY,
    queryFn: () =>
      request(ViewerQuery, {}).then(
        ({ viewer }) => viewer,
        (error: Error) => (hasCode(error, 'UNAUTHENTICATED') ? null : Promise.reject(error)),
      ),
    meta: STEADY,
    staleTime: 'static',
    enabled,
  });
}

function setViewer(viewer: Viewer | null): void {
  cache.setQueryData(VIEWER_KEY, viewer);
  cache.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== VIEWER_KEY[0] });
}

/** The server answers with an HttpOnly cookie, so the page never keeps the key. */
export async function signIn(key: string): Promise<void> {
  try {
    setViewer((await request(SignIn, { key })).signIn);
  } catch (cause) {
    // The cache takes UNAUTHENTICATED for the end of the session, which a wrong key does not affect.
    if (hasCode(cause, 'UNAUTHENTICATED'))
      throw new Error('This key is wrong, or has been revoked.', { cause });
    throw cause;
  }
}

export async function signOut(): Promise<void> {
  await request(SignOut, {});
  setViewer(null);
  await clearUploadedExamples();
}
