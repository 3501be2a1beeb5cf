-- AlterTable
ALTER TABLE "Edit" ADD COLUMN     "canRedo" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "UndoneFact" (
    "editId" INTEGER NOT NULL,
    "kind" "FactKind" NOT NULL,
    "imageId" INTEGER NOT NULL,
    "otherId" INTEGER NOT NULL,
    "value" JSONB,

    CONSTRAINT "UndoneFact_pkey" PRIMARY KEY ("editId","kind","imageId","otherId")
);

-- CreateTable
CREATE TABLE "ReviewLease" (
    "collectionId" INTEGER NOT NULL,
    "imageId" INTEGER NOT NULL,
    "reviewerId" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "ReviewLease_pkey" PRIMARY KEY ("collectionId","imageId")
);

-- AddForeignKey
ALTER TABLE "UndoneFact" ADD CONSTRAINT "UndoneFact_editId_fkey" FOREIGN KEY ("editId") REFERENCES "Edit"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ReviewLease" ADD CONSTRAINT "ReviewLease_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;
