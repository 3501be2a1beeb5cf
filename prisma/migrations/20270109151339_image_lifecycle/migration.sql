-- CreateEnum
CREATE TYPE "DeletionReason" AS ENUM ('DELETED', 'MISSING', 'MERGED', 'SOURCE_REMOVED');

-- AlterTable
ALTER TABLE "Image" ADD COLUMN     "missingSince" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "Source" ADD COLUMN     "removedAt" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "DeletedImage" (
    "id" INTEGER NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "width" INTEGER NOT NULL,
    "height" INTEGER NOT NULL,
    "byteSize" INTEGER NOT NULL,
    "format" TEXT NOT NULL,
    "notes" TEXT[],
    "sourceId" INTEGER,
    "path" TEXT,
    "stamp" TEXT,
    "missingSince" TIMESTAMPTZ(3),
    "createdAt" TIMESTAMPTZ(3) NOT NULL,
    "deletedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deletionId" TEXT NOT NULL,
    "reason" "DeletionReason" NOT NULL,

    CONSTRAINT "DeletedImage_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "DeletedFact" (
    "imageId" INTEGER NOT NULL,
    "otherId" INTEGER NOT NULL,
    "kind" "FactKind" NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "value" JSONB NOT NULL,

    CONSTRAINT "DeletedFact_pkey" PRIMARY KEY ("imageId","otherId","kind")
);

-- CreateTable
CREATE TABLE "DeletedVector" (
    "imageId" INTEGER NOT NULL,
    "setId" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "DeletedVector_pkey" PRIMARY KEY ("imageId","setId")
);

-- CreateIndex
CREATE INDEX "DeletedImage_collectionId_deletedAt_id_idx" ON "DeletedImage"("collectionId", "deletedAt", "id");

-- CreateIndex
CREATE INDEX "DeletedImage_hash_idx" ON "DeletedImage"("hash");

-- CreateIndex
CREATE INDEX "DeletedFact_otherId_idx" ON "DeletedFact"("otherId");

-- CreateIndex
CREATE INDEX "Image_collectionId_sourceId_idx" ON "Image"("collectionId", "sourceId") WHERE ("missingSince" IS NOT NULL);

-- AddForeignKey
ALTER TABLE "DeletedImage" ADD CONSTRAINT "DeletedImage_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "DeletedImage" ADD CONSTRAINT "DeletedImage_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "Source"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "DeletedFact" ADD CONSTRAINT "DeletedFact_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "DeletedVector" ADD CONSTRAINT "DeletedVector_imageId_fkey" FOREIGN KEY ("imageId") REFERENCES "DeletedImage"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "DeletedVector" ADD CONSTRAINT "DeletedVector_setId_fkey" FOREIGN KEY ("setId") REFERENCES "VectorSet"("id") ON DELETE CASCADE ON UPDATE CASCADE;
-- An image that gave up its key to another file has no file.
UPDATE "Image" SET "missingSince" = now() WHERE path IS NOT NULL AND key LIKE '% (replaced, ' || id || ')';
