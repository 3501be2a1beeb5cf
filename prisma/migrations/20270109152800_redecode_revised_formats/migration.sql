-- Decoder version 1 misread some TIFF and JPEG 2000 files. A rebuild job derives their signatures again.
-- The old signatures move to a view name that no collection has, where they stand in for files that are offline.
DELETE FROM "Feature" WHERE NOT starts_with(key, 'signature/')
  AND hash IN (SELECT hash FROM "Image" WHERE format IN ('tiff', 'jpeg2000'));

UPDATE "Feature" SET view = 'decoder 1 ' || view
WHERE hash IN (SELECT hash FROM "Image" WHERE format IN ('tiff', 'jpeg2000'));

INSERT INTO "Job" ("collectionId", kind, title, input)
SELECT id, 'rebuild', 'Rebuild the signatures', jsonb_build_object('view', view) FROM "Collection" c
WHERE EXISTS (SELECT FROM "Image" WHERE "collectionId" = c.id AND format IN ('tiff', 'jpeg2000'))
  AND NOT EXISTS (SELECT FROM "Job" WHERE "collectionId" = c.id AND kind = 'rebuild' AND state IN ('QUEUED', 'RUNNING'));
