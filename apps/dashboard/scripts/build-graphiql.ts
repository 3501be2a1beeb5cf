// GraphiQL is bundled apart from the Next.js app: its editor is larger than all other pages together, and
// its styles must not meet theirs.
import { build } from 'esbuild';

await build({
  entryPoints: {
    index: 'src/graphiql/index.html',
    main: 'src/graphiql/main.tsx',
    'editor.worker': 'monaco-editor/editor/editor.worker.js',
    'json.worker': 'monaco-editor/languages/features/json/json.worker.js',
    'graphql.worker': 'monaco-graphql/esm/graphql.worker.js',
  },
  outdir: 'out/graphiql',
  bundle: true,
  splitting: true,
  format: 'esm',
  minify: true,
  loader: { '.html': 'copy', '.ttf': 'file' },
  logLevel: 'warning',
});
