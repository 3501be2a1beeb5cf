-- AlterEnum
ALTER TYPE "LabelOrigin" ADD VALUE 'CONFIRMED';

-- AlterTable
ALTER TABLE "Collection" ADD COLUMN     "labelledCount" INTEGER NOT NULL DEFAULT 0;

-- CreateIndex
CREATE INDEX "EditedFact_otherId_idx" ON "EditedFact"("otherId") WHERE ("before" IS NOT NULL);

UPDATE "Collection" c SET "labelledCount" = (SELECT count(DISTINCT "imageId") FROM "ImageLabel"
  WHERE "labelId" IN (SELECT id FROM "Label" WHERE "collectionId" = c.id));
