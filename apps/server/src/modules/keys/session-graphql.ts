import type { CookieSerializeOptions } from '@fastify/cookie';
import { requireRole, type Viewer } from '../../platform/auth/viewer.js';
import { getClientAddress } from '../../platform/auth/wrong-key-limit.js';
import { addBasePath } from '../../platform/common/public-url.js';
import { builder } from '../../platform/graphql/builder.js';
import { FILES_PATH } from '../../platform/http/files.js';
import { RoleType } from './graphql.js';

/** A browser sends a cookie to every port of a host, so it is set only for the paths that read it. */
function getCookieOptions(): CookieSerializeOptions[] {
  return ['/graphql', FILES_PATH].map((path) => ({
    path: addBasePath(path),
    httpOnly: true,
    sameSite: 'strict',
  }));
}

const ViewerType = builder.objectRef<Viewer>('Viewer').implement({
  fields: (t) => ({
    name: t.exposeString('name'),
    role: t.expose('role', { type: RoleType }),
    allCollections: t.boolean({
      description: 'False if the key is for some collections only.',
      resolve: ({ collectionIds }) => !collectionIds,
    }),
  }),
});

builder.queryField('viewer', (t) =>
  t.field({
    authScopes: { role: 'reader' },
    type: ViewerType,
    description: "The caller's own key.",
    resolve: (_, __, { viewer }) => requireRole(viewer, 'reader'),
  }),
);

builder.mutationFields((t) => ({
  signIn: t.field({
    authScopes: { role: 'anyone' },
    extensions: { allowsAnonymous: true },
    type: ViewerType,
    description:
      "Sets the dashboard's cookie. A request that relies on it must send the header `X-Kolmo-CSRF: 1`.",
    args: { key: t.arg.string({ required: true }) },
    async resolve(_, { key }, { services: { access }, reply }) {
      // Only subscriptions have no reply.
      const { viewer, token, expiresAt } = await access.signIn(key, getClientAddress(reply!.request));
      // Behind a proxy that ends TLS, only the browser knows the scheme.
      const secure = reply?.request.headers.origin?.startsWith('https:');
      for (const cookie of getCookieOptions())
        reply?.setCookie(access.cookieName, token, { ...cookie, secure, expires: expiresAt });
      return viewer;
    },
  }),
  signOut: t.boolean({
    authScopes: { role: 'anyone' },
    extensions: { allowsAnonymous: true },
    description: 'Ends the session of the cookie. False if there was none.',
    async resolve(_, __, { services: { access }, credential, reply }) {
      if (!credential || !('token' in credential)) return false;
      await access.signOut(credential.token);
      for (const cookie of getCookieOptions()) reply?.clearCookie(access.cookieName, cookie);
      return true;
    },
  }),
}));
