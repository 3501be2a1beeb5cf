-- CreateTable
CREATE TABLE "MapLayout" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "fittedCount" INTEGER NOT NULL,
    "revision" INTEGER,

    CONSTRAINT "MapLayout_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "MapPoint" (
    "imageId" INTEGER NOT NULL,
    "layoutId" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "x" REAL NOT NULL,
    "y" REAL NOT NULL,

    CONSTRAINT "MapPoint_pkey" PRIMARY KEY ("imageId","layoutId")
);

-- CreateIndex
CREATE INDEX "MapLayout_collectionId_idx" ON "MapLayout"("collectionId");

-- CreateIndex
CREATE INDEX "MapPoint_layoutId_x_idx" ON "MapPoint"("layoutId", "x");

-- AddForeignKey
ALTER TABLE "MapLayout" ADD CONSTRAINT "MapLayout_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "MapPoint" ADD CONSTRAINT "MapPoint_imageId_fkey" FOREIGN KEY ("imageId") REFERENCES "Image"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "MapPoint" ADD CONSTRAINT "MapPoint_layoutId_fkey" FOREIGN KEY ("layoutId") REFERENCES "MapLayout"("id") ON DELETE CASCADE ON UPDATE CASCADE;
