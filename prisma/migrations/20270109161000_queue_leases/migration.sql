-- pg-boss holds the leases of jobs and tasks, and counts the crashes of a task.
ALTER TABLE "Job" DROP COLUMN "heartbeatAt";

ALTER TABLE "Task" DROP COLUMN "heartbeatAt",
DROP COLUMN "kind",
DROP COLUMN "openAttempts",
DROP COLUMN "taken";
