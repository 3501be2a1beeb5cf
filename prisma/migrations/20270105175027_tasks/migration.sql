-- AlterTable
ALTER TABLE "RunImage" ADD COLUMN     "vector" TEXT;

-- CreateTable
CREATE TABLE "Task" (
    "id" SERIAL NOT NULL,
    "jobId" INTEGER NOT NULL,
    "attempt" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "input" BYTEA NOT NULL,
    "outcome" BYTEA,
    "taken" BOOLEAN NOT NULL DEFAULT false,
    "heartbeatAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Tells the replicas, at the commit, that an index has something to follow.
CREATE OR REPLACE FUNCTION kolmo_collection_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('kolmo', 'collection');
    RETURN NULL;
END $$;

CREATE TRIGGER "Collection_changed" AFTER UPDATE OF "revision", "deletedAt" ON "Collection"
    FOR EACH STATEMENT EXECUTE FUNCTION kolmo_collection_changed();
