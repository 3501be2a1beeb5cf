-- AlterTable
ALTER TABLE "Source" ADD COLUMN     "isWatched" BOOLEAN NOT NULL DEFAULT false;

-- CreateIndex
CREATE INDEX "Image_path_idx" ON "Image" USING HASH ("path");
