-- CreateEnum
CREATE TYPE "KeyRole" AS ENUM ('reader', 'curator', 'admin');

-- CreateEnum
CREATE TYPE "DuplicateState" AS ENUM ('OPEN', 'KEPT', 'DISMISSED');

-- CreateEnum
CREATE TYPE "DuplicateVerdict" AS ENUM ('KEEP', 'DISMISS', 'DISMISS_GROUP', 'REOPEN');

-- CreateEnum
CREATE TYPE "FactKind" AS ENUM ('LABEL', 'MEMBER', 'JUDGEMENT', 'METADATA');

-- CreateEnum
CREATE TYPE "JobState" AS ENUM ('QUEUED', 'RUNNING', 'SUCCEEDED', 'FAILED', 'CANCELLED');

-- CreateEnum
CREATE TYPE "FileReportKind" AS ENUM ('SKIPPED', 'NOTE');

-- CreateEnum
CREATE TYPE "LabelOrigin" AS ENUM ('TYPED', 'IMPORTED', 'SUGGESTED');

-- CreateTable
CREATE TABLE "Session" (
    "tokenDigest" TEXT NOT NULL,
    "keyDigest" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("tokenDigest")
);

-- CreateTable
CREATE TABLE "Secret" (
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "Secret_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Key" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "role" "KeyRole" NOT NULL,
    "allCollections" BOOLEAN NOT NULL,
    "collectionIds" INTEGER[],
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Key_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Collection" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "defaultMeasure" TEXT NOT NULL DEFAULT 'auto',
    "view" JSONB NOT NULL DEFAULT '{}',
    "signatureKey" TEXT NOT NULL,
    "imageCount" INTEGER NOT NULL DEFAULT 0,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deletedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Collection_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Duplicate" (
    "collectionId" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "keeper" TEXT NOT NULL,
    "place" INTEGER NOT NULL,
    "distance" DOUBLE PRECISION NOT NULL,
    "state" "DuplicateState" NOT NULL,
    "keptImageId" INTEGER,

    CONSTRAINT "Duplicate_pkey" PRIMARY KEY ("collectionId","hash")
);

-- CreateTable
CREATE TABLE "DuplicateDecision" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "verdict" "DuplicateVerdict" NOT NULL,
    "hashes" TEXT[],
    "hash" TEXT NOT NULL,
    "imageId" INTEGER NOT NULL,

    CONSTRAINT "DuplicateDecision_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Edit" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "summary" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "changeCount" INTEGER NOT NULL DEFAULT 0,
    "names" JSONB NOT NULL DEFAULT '[]',
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "undoneAt" TIMESTAMPTZ(3),
    "undoneBy" TEXT,

    CONSTRAINT "Edit_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "EditedFact" (
    "imageId" INTEGER NOT NULL,
    "otherId" INTEGER NOT NULL,
    "kind" "FactKind" NOT NULL,
    "editId" INTEGER NOT NULL,
    "before" JSONB,

    CONSTRAINT "EditedFact_pkey" PRIMARY KEY ("imageId","otherId","kind","editId")
);

-- CreateTable
CREATE TABLE "Image" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "key" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "width" INTEGER NOT NULL,
    "height" INTEGER NOT NULL,
    "byteSize" INTEGER NOT NULL,
    "format" TEXT NOT NULL,
    "notes" TEXT[],
    "metadata" JSONB,
    "sourceId" INTEGER,
    "path" TEXT,
    "stamp" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Image_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Source" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "path" TEXT NOT NULL,
    "keyPrefix" TEXT NOT NULL,
    "labelsFromFolders" BOOLEAN NOT NULL,

    CONSTRAINT "Source_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Job" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "input" JSONB NOT NULL,
    "result" JSONB,
    "state" "JobState" NOT NULL DEFAULT 'QUEUED',
    "done" INTEGER NOT NULL DEFAULT 0,
    "total" INTEGER,
    "errorCode" TEXT,
    "errorMessage" TEXT,
    "attempt" INTEGER NOT NULL DEFAULT 0,
    "heartbeatAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Job_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "FileReport" (
    "jobId" INTEGER NOT NULL,
    "kind" "FileReportKind" NOT NULL,
    "path" TEXT NOT NULL,
    "reason" TEXT NOT NULL,

    CONSTRAINT "FileReport_pkey" PRIMARY KEY ("jobId","kind","path")
);

-- CreateTable
CREATE TABLE "Label" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "colour" TEXT,
    "imageCount" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Label_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ImageLabel" (
    "imageId" INTEGER NOT NULL,
    "labelId" INTEGER NOT NULL,
    "origin" "LabelOrigin" NOT NULL,
    "imageKey" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "ImageLabel_pkey" PRIMARY KEY ("imageId","labelId")
);

-- CreateTable
CREATE TABLE "QueryGroup" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "imageCount" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "QueryGroup_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "GroupMember" (
    "imageId" INTEGER NOT NULL,
    "groupId" INTEGER NOT NULL,
    "isQuery" BOOLEAN NOT NULL,
    "origin" "LabelOrigin" NOT NULL,

    CONSTRAINT "GroupMember_pkey" PRIMARY KEY ("imageId","groupId")
);

-- CreateTable
CREATE TABLE "Judgement" (
    "imageId" INTEGER NOT NULL,
    "queryId" INTEGER NOT NULL,
    "grade" DOUBLE PRECISION NOT NULL,
    "origin" "LabelOrigin" NOT NULL,

    CONSTRAINT "Judgement_pkey" PRIMARY KEY ("imageId","queryId")
);

-- CreateTable
CREATE TABLE "Run" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "jobId" INTEGER,
    "name" TEXT NOT NULL,
    "options" JSONB NOT NULL,
    "view" JSONB NOT NULL,
    "outline" JSONB NOT NULL,
    "truth" JSONB NOT NULL,
    "progress" JSONB,
    "verdict" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deletedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RunImage" (
    "runId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "imageId" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "labels" TEXT[],
    "classes" TEXT[],
    "specimen" TEXT,

    CONSTRAINT "RunImage_pkey" PRIMARY KEY ("runId","position")
);

-- CreateTable
CREATE TABLE "RunResult" (
    "runId" INTEGER NOT NULL,
    "measure" INTEGER NOT NULL,
    "setup" TEXT NOT NULL,
    "figures" TEXT NOT NULL,
    "breakdown" TEXT NOT NULL,

    CONSTRAINT "RunResult_pkey" PRIMARY KEY ("runId","measure")
);

-- CreateTable
CREATE TABLE "RunAnswer" (
    "runId" INTEGER NOT NULL,
    "measure" INTEGER NOT NULL,
    "query" INTEGER NOT NULL,
    "image" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "relevant" INTEGER NOT NULL,
    "metrics" DOUBLE PRECISION[],
    "top" INTEGER[],
    "hits" INTEGER[],

    CONSTRAINT "RunAnswer_pkey" PRIMARY KEY ("runId","measure","query")
);

-- CreateTable
CREATE TABLE "Feature" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "key" TEXT COLLATE "C" NOT NULL,
    "view" TEXT NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "Feature_pkey" PRIMARY KEY ("hash","key","view")
);

-- CreateTable
CREATE TABLE "IndexPart" (
    "collectionId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "IndexPart_pkey" PRIMARY KEY ("collectionId","position")
);

-- CreateTable
CREATE TABLE "Tuning" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "learned" JSONB NOT NULL,
    "labelCount" INTEGER NOT NULL,
    "imageCount" INTEGER NOT NULL,
    "heldOut" JSONB NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Tuning_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "VectorSet" (
    "id" SERIAL NOT NULL,
    "collectionId" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "dimensions" INTEGER NOT NULL,

    CONSTRAINT "VectorSet_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Vector" (
    "imageId" INTEGER NOT NULL,
    "setId" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "Vector_pkey" PRIMARY KEY ("imageId","setId")
);

-- CreateIndex
CREATE UNIQUE INDEX "Key_name_key" ON "Key"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Key_digest_key" ON "Key"("digest");

-- CreateIndex
CREATE UNIQUE INDEX "Collection_name_key" ON "Collection"("name") WHERE ("deletedAt" IS NULL);

-- CreateIndex
CREATE INDEX "Duplicate_collectionId_keeper_idx" ON "Duplicate"("collectionId", "keeper");

-- CreateIndex
CREATE INDEX "Duplicate_collectionId_place_idx" ON "Duplicate"("collectionId", "place");

-- CreateIndex
CREATE INDEX "DuplicateDecision_collectionId_idx" ON "DuplicateDecision"("collectionId");

-- CreateIndex
CREATE INDEX "Edit_collectionId_id_idx" ON "Edit"("collectionId", "id");

-- CreateIndex
CREATE INDEX "EditedFact_editId_idx" ON "EditedFact"("editId");

-- CreateIndex
CREATE INDEX "Image_hash_idx" ON "Image"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "Image_collectionId_key_key" ON "Image"("collectionId", "key");

-- CreateIndex
CREATE UNIQUE INDEX "Image_id_key_key" ON "Image"("id", "key");

-- CreateIndex
CREATE UNIQUE INDEX "Source_collectionId_path_key" ON "Source"("collectionId", "path");

-- CreateIndex
CREATE INDEX "Job_collectionId_idx" ON "Job"("collectionId");

-- CreateIndex
CREATE INDEX "Job_state_idx" ON "Job"("state");

-- CreateIndex
CREATE UNIQUE INDEX "Label_collectionId_name_key" ON "Label"("collectionId", "name");

-- CreateIndex
CREATE INDEX "ImageLabel_labelId_imageId_idx" ON "ImageLabel"("labelId", "imageId");

-- CreateIndex
CREATE INDEX "ImageLabel_labelId_imageKey_idx" ON "ImageLabel"("labelId", "imageKey") WHERE ("imageKey" != '');

-- CreateIndex
CREATE UNIQUE INDEX "QueryGroup_collectionId_name_key" ON "QueryGroup"("collectionId", "name");

-- CreateIndex
CREATE INDEX "GroupMember_groupId_imageId_idx" ON "GroupMember"("groupId", "imageId");

-- CreateIndex
CREATE INDEX "Judgement_queryId_imageId_idx" ON "Judgement"("queryId", "imageId");

-- CreateIndex
CREATE UNIQUE INDEX "Run_jobId_key" ON "Run"("jobId");

-- CreateIndex
CREATE INDEX "Run_collectionId_idx" ON "Run"("collectionId");

-- CreateIndex
CREATE INDEX "Tuning_collectionId_idx" ON "Tuning"("collectionId");

-- CreateIndex
CREATE UNIQUE INDEX "VectorSet_collectionId_name_key" ON "VectorSet"("collectionId", "name");

-- CreateIndex
CREATE INDEX "Vector_setId_idx" ON "Vector"("setId");

-- AddForeignKey
ALTER TABLE "Duplicate" ADD CONSTRAINT "Duplicate_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "DuplicateDecision" ADD CONSTRAINT "DuplicateDecision_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Edit" ADD CONSTRAINT "Edit_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "EditedFact" ADD CONSTRAINT "EditedFact_editId_fkey" FOREIGN KEY ("editId") REFERENCES "Edit"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Image" ADD CONSTRAINT "Image_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Image" ADD CONSTRAINT "Image_sourceId_fkey" FOREIGN KEY ("sourceId") REFERENCES "Source"("id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Source" ADD CONSTRAINT "Source_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Job" ADD CONSTRAINT "Job_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "FileReport" ADD CONSTRAINT "FileReport_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Label" ADD CONSTRAINT "Label_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ImageLabel" ADD CONSTRAINT "ImageLabel_imageId_imageKey_fkey" FOREIGN KEY ("imageId", "imageKey") REFERENCES "Image"("id", "key") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ImageLabel" ADD CONSTRAINT "ImageLabel_labelId_fkey" FOREIGN KEY ("labelId") REFERENCES "Label"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "QueryGroup" ADD CONSTRAINT "QueryGroup_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "GroupMember" ADD CONSTRAINT "GroupMember_imageId_fkey" FOREIGN KEY ("imageId") REFERENCES "Image"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "GroupMember" ADD CONSTRAINT "GroupMember_groupId_fkey" FOREIGN KEY ("groupId") REFERENCES "QueryGroup"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Judgement" ADD CONSTRAINT "Judgement_imageId_fkey" FOREIGN KEY ("imageId") REFERENCES "Image"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Judgement" ADD CONSTRAINT "Judgement_queryId_fkey" FOREIGN KEY ("queryId") REFERENCES "Image"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunImage" ADD CONSTRAINT "RunImage_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunResult" ADD CONSTRAINT "RunResult_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunAnswer" ADD CONSTRAINT "RunAnswer_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "IndexPart" ADD CONSTRAINT "IndexPart_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Tuning" ADD CONSTRAINT "Tuning_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "VectorSet" ADD CONSTRAINT "VectorSet_collectionId_fkey" FOREIGN KEY ("collectionId") REFERENCES "Collection"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Vector" ADD CONSTRAINT "Vector_imageId_fkey" FOREIGN KEY ("imageId") REFERENCES "Image"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Vector" ADD CONSTRAINT "Vector_setId_fkey" FOREIGN KEY ("setId") REFERENCES "VectorSet"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Features are compressed already. Keeping them in their rows spares a second try and a second table.
ALTER TABLE "Feature" SET (toast_tuple_target = 8160);
ALTER TABLE "IndexPart" ALTER COLUMN "bytes" SET STORAGE EXTERNAL;
