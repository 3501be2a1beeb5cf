import type { FileRoute } from '../../platform/http/files.js';
import { writeBackup } from './write.js';

export const backupRoute: FileRoute = {
  name: 'backup',
  method: 'GET',
  role: 'admin',
  scope: 'server',
  handle: ({ context: { services } }) => ({
    name: `kolmo-${new Date().toISOString().slice(0, 10)}.tar`,
    type: 'application/x-tar',
    body: writeBackup({ ...services.db, dataDir: services.dataDir, storage: services.storage }),
  }),
};
