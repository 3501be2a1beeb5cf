import { BASE_PATH } from './src/lib/base-path.ts';

/** @type {import('next').NextConfig} */
export default {
  output: 'export',
  basePath: BASE_PATH,
  trailingSlash: true,
  // `npm run typecheck` does this; a user's first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { optimizePackageImports: ['radix-ui'] },
};
