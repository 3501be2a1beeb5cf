import type { FastifyRequest } from 'fastify';
import { getPublicUrl } from '../common/public-url.js';
import type { Access, Credential } from './access.js';

/**
 * The credential of an operation or an upload. The cookie counts only beside a header that a form cannot send, and that CORS
 * lets no other origin send.
 */
export function getRequestCredential(access: Access, request: FastifyRequest): Credential | undefined {
  const key = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (key) return { key };
  const token = request.cookies[access.cookieName];
  return token && request.headers['x-kolmo-csrf'] ? { token } : undefined;
}

/** The credential of a download. A link can add no header, so the cookie counts unless another origin made the link. */
export function getDownloadCredential(access: Access, request: FastifyRequest): Credential | undefined {
  const token = request.cookies[access.cookieName];
  const foreign = ['same-site', 'cross-site'].includes(String(request.headers['sec-fetch-site']));
  return getRequestCredential(access, request) ?? (token && !foreign ? { token } : undefined);
}

/** The credential of a WebSocket. CORS does not guard these, so the cookie counts only from our own origin. */
export function getSocketCredential(
  access: Access,
  request: FastifyRequest,
  parameters: Readonly<Record<string, unknown>> | undefined,
): Credential | undefined {
  if (typeof parameters?.key === 'string') return { key: parameters.key };
  const token = request.cookies[access.cookieName];
  const { origin = '' } = request.headers;
  const sameOrigin = URL.parse(origin)?.host === request.host || origin === getPublicUrl().origin;
  return token && sameOrigin ? { token } : getRequestCredential(access, request);
}
