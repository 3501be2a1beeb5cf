/** In each list, a directory may import only those before it. docs/architecture.md explains them. */
const LAYERS = {
  'apps/dashboard/src': ['lib', 'api', 'components', 'shared', 'features', 'shell', 'app'],
  'apps/dashboard/src/shared': [
    'history',
    'images',
    'filter',
    'labelling',
    'measures',
    'examples',
    'jobs',
    'imports',
    'collections',
  ],
  'apps/server/src': ['platform', 'modules', 'app'],
  'apps/server/src/platform': [
    'common',
    'files',
    'database',
    'storage',
    'queue',
    'auth',
    'dependencies',
    'graphql',
    'http',
  ],
  'apps/server/src/modules': [
    'collections',
    'jobs',
    'history',
    'images',
    'features',
    'indexes',
    'audit',
    'gallery',
    'keypoints',
    'tuning',
    'search',
    'labels',
    'trash',
    'vectors',
    'uploads',
    'imports',
    'watching',
    'administration',
    'duplicates',
    'splits',
    'suggestions',
    'map',
    'runs',
    'monitoring',
    'demo',
    'maintenance',
    'keys',
    'backup',
  ],
};

const layerRules = Object.entries(LAYERS).flatMap(([root, layers]) =>
  layers.slice(0, -1).map((layer, index) => ({
    name: 'layer-order',
    severity: 'error',
    from: { path: `^${root}/${layer}/` },
    to: { path: `^${root}/(${layers.slice(index + 1).join('|')})/` },
  })),
);

export default {
  forbidden: [
    { name: 'no-directory-cycle', severity: 'error', scope: 'folder', from: {}, to: { circular: true } },
    // The rule above counts a subdirectory as part of its parent, so it misses a cycle between the two.
    {
      name: 'no-import-from-parent-directory',
      severity: 'error',
      from: { path: '^(.+)/[^/]+/[^/]+$' },
      to: { path: '^$1/[^/]+$' },
    },
    {
      name: 'no-import-between-features',
      severity: 'error',
      from: { path: '^(apps/dashboard/src/features)/([^/]+)/' },
      to: { path: '^$1/', pathNot: '^$1/$2/' },
    },
    ...layerRules,
  ],
  options: {
    includeOnly: '^(apps/[^/]+|packages/[^/]+|bench)/src/',
    exclude: '/generated/',
    // Type imports count.
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'apps/dashboard/tsconfig.json' },
  },
};
