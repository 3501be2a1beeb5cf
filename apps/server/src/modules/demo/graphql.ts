import { builder } from '../../platform/graphql/builder.js';
import { JobType } from '../jobs/graphql.js';
import { startDemo } from './demo-job.js';

builder.mutationField('createDemo', (t) =>
  t.field({
    authScopes: { role: 'admin' },
    type: JobType,
    description:
      'Makes a collection of generated pictures: some labelled, some not, and a few copies. Called again, it gives the same job and undoes no work. Any other collection of this name is left alone: NAME_TAKEN.',
    args: { name: t.arg.string({ required: true, defaultValue: 'demo' }) },
    resolve: (_, { name }, { services }) => startDemo(services, name),
  }),
);
