-- CreateTable
CREATE TABLE "StoredFile" (
    "store" TEXT NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "recordedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "StoredFile_pkey" PRIMARY KEY ("store","hash")
);

-- Earlier versions kept no record. Their files are those of the images that exist; any other file is never deleted.
INSERT INTO "StoredFile" ("store", "hash") SELECT DISTINCT 'uploads', "hash" FROM "Image" WHERE "path" IS NULL;
INSERT INTO "StoredFile" ("store", "hash") SELECT DISTINCT 'thumbnails', "hash" FROM "Image";
