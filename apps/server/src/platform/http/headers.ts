import { createHash } from 'node:crypto';

const SHARED_POLICY =
  "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; style-src 'self' 'unsafe-inline'";

/** Sent with every response. A file with user text runs no script, even if a browser renders it. */
export const SAFE_HEADERS = {
  'content-security-policy': `${SHARED_POLICY}; img-src 'self' data:; form-action 'none'`,
  'permissions-policy': 'camera=(), geolocation=(), microphone=()',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

/** The policy of one of the dashboard's files. Next.js exports inline scripts, and each is allowed by its hash. */
export function dashboardPolicy(html = ''): string {
  const hashes = [...html.matchAll(/<script\b[^>]*>(.*?)<\/script>/gs)]
    .filter(([, script]) => script)
    .map(([, script]) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`);
  return [
    SHARED_POLICY,
    ["script-src 'self'", ...new Set(hashes)].join(' '),
    "connect-src 'self'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "form-action 'self'",
  ].join('; ');
}
