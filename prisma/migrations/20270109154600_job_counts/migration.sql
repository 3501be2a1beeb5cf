-- AlterTable
ALTER TABLE "Job" ADD COLUMN     "counts" JSONB;
