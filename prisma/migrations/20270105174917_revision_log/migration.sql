-- AlterTable
ALTER TABLE "Collection" ADD COLUMN     "savedDigest" TEXT,
ADD COLUMN     "savedRevision" INTEGER,
ADD COLUMN     "truthRevision" INTEGER NOT NULL DEFAULT 0;

-- CreateTable
CREATE TABLE "Revision" (
    "collectionId" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "imageIds" INTEGER[],
    "featuresChanged" BOOLEAN NOT NULL,

    CONSTRAINT "Revision_pkey" PRIMARY KEY ("collectionId","number")
);

-- CreateIndex
CREATE INDEX "Image_metadata_idx" ON "Image" USING GIN ("metadata" jsonb_path_ops) WHERE ("metadata" IS NOT NULL);

-- AddForeignKey
ALTER TABLE "Revision" ADD CONSTRAINT "Revision_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;
