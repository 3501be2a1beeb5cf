-- CreateTable
CREATE TABLE "Variant" (
    "collectionId" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "setIndex" INTEGER NOT NULL,
    "memberIndex" INTEGER NOT NULL,

    CONSTRAINT "Variant_pkey" PRIMARY KEY ("collectionId","setIndex","memberIndex")
);

-- CreateTable
CREATE TABLE "ComparedContent" (
    "collectionId" INTEGER NOT NULL,
    "archiveId" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "sourceHash" TEXT,
    "distance" DOUBLE PRECISION,
    "isBetter" BOOLEAN NOT NULL,

    CONSTRAINT "ComparedContent_pkey" PRIMARY KEY ("collectionId","archiveId","hash")
);

-- CreateIndex
CREATE INDEX "ComparedContent_archiveId_idx" ON "ComparedContent"("archiveId");

-- AddForeignKey
ALTER TABLE "Variant" ADD CONSTRAINT "Variant_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ComparedContent" ADD CONSTRAINT "ComparedContent_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ComparedContent" ADD CONSTRAINT "ComparedContent_archiveId_fkey" FOREIGN KEY ("archiveId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;
