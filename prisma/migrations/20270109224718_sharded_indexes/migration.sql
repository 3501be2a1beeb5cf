-- CreateEnum
CREATE TYPE "IndexKind" AS ENUM ('MEMORY', 'SHARDS');

-- AlterTable
ALTER TABLE "Collection" ADD COLUMN     "indexKind" "IndexKind" NOT NULL DEFAULT 'MEMORY',
ADD COLUMN     "shardTable" TEXT;

-- CreateTable
CREATE TABLE "ShardTable" (
    "name" TEXT NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "unusedSince" TIMESTAMPTZ(3),

    CONSTRAINT "ShardTable_pkey" PRIMARY KEY ("name")
);
