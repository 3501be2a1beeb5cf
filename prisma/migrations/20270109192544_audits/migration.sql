-- CreateTable
CREATE TABLE "Audit" (
    "collectionId" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "viewKey" TEXT NOT NULL,
    "bounds" JSONB NOT NULL,
    "changeCount" INTEGER NOT NULL,

    CONSTRAINT "Audit_pkey" PRIMARY KEY ("collectionId")
);

-- CreateTable
CREATE TABLE "Inspection" (
    "imageId" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "sharpness" DOUBLE PRECISION NOT NULL,
    "brightness" DOUBLE PRECISION NOT NULL,
    "shadowLevel" DOUBLE PRECISION NOT NULL,
    "highlightLevel" DOUBLE PRECISION NOT NULL,
    "clippedShare" DOUBLE PRECISION NOT NULL,
    "information" DOUBLE PRECISION NOT NULL,
    "capturedAt" TEXT,
    "camera" TEXT,
    "latitude" DOUBLE PRECISION,
    "longitude" DOUBLE PRECISION,
    "issues" TEXT[],
    "outlierScore" DOUBLE PRECISION,

    CONSTRAINT "Inspection_pkey" PRIMARY KEY ("imageId")
);

-- AddForeignKey
ALTER TABLE "Audit" ADD CONSTRAINT "Audit_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Inspection" ADD CONSTRAINT "Inspection_imageId_fkey" FOREIGN KEY ("imageId") REFERENCES "Image"("id") ON DELETE CASCADE ON UPDATE CASCADE;
