/** Loads every kind of step, since a step can be undone from any page and after a reload. */
import '@/features/runs/deletion';
import '@/shared/collections/steps';
import '@/shared/history/edits';
import '@/shared/images/deletion';
import '@/shared/images/duplicate-decisions';
import '@/shared/measures/default-measure';
