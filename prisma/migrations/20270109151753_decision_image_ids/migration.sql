-- AlterTable
ALTER TABLE "DuplicateDecision" ADD COLUMN     "imageIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[];
