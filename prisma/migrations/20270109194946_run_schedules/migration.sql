-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "seriesId" INTEGER;

-- CreateTable
CREATE TABLE "RunSchedule" (
    "seriesId" INTEGER NOT NULL,
    "everyMinutes" INTEGER,
    "afterChanges" BOOLEAN NOT NULL,
    "checkedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "changeCount" INTEGER,
    "error" TEXT,

    CONSTRAINT "RunSchedule_pkey" PRIMARY KEY ("seriesId")
);

-- AddForeignKey
ALTER TABLE "RunSchedule" ADD CONSTRAINT "RunSchedule_seriesId_fkey" FOREIGN KEY ("seriesId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;
