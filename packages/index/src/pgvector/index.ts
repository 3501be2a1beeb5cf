export { createOutdatedError, ShardCluster, type ClusterOptions, type ShardAddress } from './cluster.js';
export { PgvectorIndex } from './pgvector-index.js';
export { configureCoordinator, createTableName, dropTable } from './schema.js';
