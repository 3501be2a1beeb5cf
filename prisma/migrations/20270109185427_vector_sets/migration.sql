ALTER TABLE "Revision" ADD COLUMN "vectorWrites" JSONB;

-- Earlier runs could read only the set "default".
ALTER TABLE "RunImage" ADD COLUMN "vectors" JSONB;
UPDATE "RunImage" SET "vectors" = jsonb_build_object('default', "vector") WHERE "vector" IS NOT NULL;
ALTER TABLE "RunImage" DROP COLUMN "vector";

ALTER TABLE "VectorSet" ADD COLUMN "encoder" TEXT,
ADD COLUMN "encoderVersion" TEXT,
ADD COLUMN "metric" TEXT NOT NULL DEFAULT 'euclidean';

-- Floats do not compress, and a vector that stays in its row is written and read with one page access.
ALTER TABLE "Vector" ALTER COLUMN "bytes" SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);

-- With both columns in both indexes, a lookup is fast whichever the planner takes.
DROP INDEX "Vector_setId_idx";
CREATE INDEX "Vector_setId_imageId_idx" ON "Vector"("setId", "imageId");
