import { createTransport } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import 'graphiql/style.css';
import { createRoot } from 'react-dom/client';
import { ENDPOINT, HEADERS, socket } from '@/api/endpoint';

const EXAMPLE = `# You are signed in with the dashboard's key. Other programs send
# "Authorization: Bearer KEY" to POST /graphql.
{
  collections {
    name
    imageCount
  }
}
`;

globalThis.MonacoEnvironment = {
  getWorker: (_id, label) =>
    new Worker(`${label === 'json' || label === 'graphql' ? label : 'editor'}.worker.js`, { type: 'module' }),
};

const transport = createTransport({
  url: ENDPOINT,
  headers: HEADERS,
  supportedMethods: ['POST'],
  subscriptionClient: socket,
});

createRoot(document.getElementById('graphiql')!).render(
  <GraphiQL transport={transport} defaultQuery={EXAMPLE} />,
);
