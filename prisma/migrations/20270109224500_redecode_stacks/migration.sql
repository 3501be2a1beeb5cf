-- Decoder version 3 reads the channels and pages of a TIFF, and more colour profiles. A rebuild job derives the
-- signatures again. The old ones move to a view name that no collection has, where they stand in for offline files.
CREATE TEMPORARY TABLE revised AS
SELECT hash FROM "Image" WHERE format IN ('tiff', 'jpeg2000', 'heic')
UNION SELECT hash FROM "DeletedImage" WHERE format IN ('tiff', 'jpeg2000', 'heic');

DELETE FROM "Feature" WHERE NOT starts_with(key, 'signature/') AND hash IN (SELECT hash FROM revised);

UPDATE "Feature" SET view = 'decoder 2 ' || view
WHERE NOT starts_with(view, 'decoder ') AND hash IN (SELECT hash FROM revised);

DROP TABLE revised;

INSERT INTO "Job" ("collectionId", kind, title, input)
SELECT id, 'rebuild', 'Rebuild the signatures', jsonb_build_object('view', view) FROM "Collection" c
WHERE EXISTS (SELECT FROM "Image" WHERE "collectionId" = c.id AND format IN ('tiff', 'jpeg2000', 'heic'))
  AND NOT EXISTS (SELECT FROM "Job" WHERE "collectionId" = c.id AND kind = 'rebuild' AND state IN ('QUEUED', 'RUNNING'));

-- These notes say that only the first page or channel was read.
UPDATE "Image" SET notes = '{}' WHERE format = 'tiff' AND notes <> '{}';

-- An uploaded raw file was taken for a TIFF, which the duplicate finder may advise to delete.
UPDATE "Image" SET format = 'raw' WHERE format = 'tiff' AND key ~* '\.(dng|cr2|nef|nrw|arw|sr[2fw]|pef|3fr|iiq)$';
