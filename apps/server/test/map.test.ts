import { base64 } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();

const readCollection = (fields: string, name = 'colours') =>
  server.ask(`{ collection(name: "${name}") { ${fields} } }`);
const putSeeds = (first: number, end: number, name = 'colours') =>
  server.putImages(
    name,
    Array.from({ length: end - first }, (_, index) => first + index).map((seed) => ({
      key: `${seed}`,
      base64: base64(seed),
      labels: seed < 9 ? [`kind ${seed % 3}`] : [],
      metadata: { parity: seed % 2 },
    })),
  );

async function readMap(
  name?: string,
): Promise<{ layoutId: number; positions: Record<string, { x: number; y: number }> }> {
  const { map, images } = await readCollection(
    'map { layoutId } images { nodes { key mapPosition { x y } } }',
    name,
  );
  return {
    ...map,
    positions: Object.fromEntries(images.nodes.map(({ key, mapPosition }) => [key, mapPosition])),
  };
}

/** The bounding box of the images of one kind, as a `MapArea`. */
function formatArea({ layoutId, positions }: Awaited<ReturnType<typeof readMap>>, kind: number): string {
  const members = Object.entries(positions).flatMap(([key, position]) =>
    Number(key) % 3 === kind ? position : [],
  );
  const [[left, right], [top, bottom]] = (['x', 'y'] as const).map((axis) => {
    const values = members.map((position) => position[axis]);
    return [Math.min(...values) - 0.001, Math.max(...values) + 0.001];
  });
  const corners = [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
  return `mapArea: { layoutId: ${layoutId}, polygon: [${corners.map(([x, y]) => `{ x: ${x}, y: ${y} }`).join()}] }`;
}

const listKeys = async (filter: string) =>
  (await readCollection(`images(filter: { ${filter} }) { nodes { key } }`)).images.nodes.map(({ key }) =>
    Number(key),
  );

beforeAll(async () => {
  await server.createCollection('colours');
  await putSeeds(0, 30);
});

test('a map is stored only once it is read, and new images join their kind without moving the rest', async () => {
  expect(await server.sql('SELECT FROM "MapLayout"')).toEqual([]);
  const before = await readMap();
  await putSeeds(30, 36);
  expect(await readMap()).toMatchObject(before);
  const keys = await listKeys(formatArea(before, 1));
  expect(keys.sort((a, b) => a - b)).toEqual(Array.from({ length: 12 }, (_, index) => 3 * index + 1));
});

test('the packed points agree with the positions, by each grouping and under a filter', async () => {
  const { positions } = await readMap();
  const readGroups = async (args: string) => {
    const { points } = (
      await readCollection(`map { points(${args}) { coordinates groupNumbers groups { value } } }`)
    ).map;
    const coordinates = new Float32Array(Uint8Array.from(Buffer.from(points.coordinates, 'base64')).buffer);
    const numbers = new Uint16Array(Uint8Array.from(Buffer.from(points.groupNumbers, 'base64')).buffer);
    const findKey = (index: number) =>
      Object.keys(positions).find((key) =>
        [positions[key].x, positions[key].y].every(
          (value, axis) => Math.fround(value) === coordinates[2 * index + axis],
        ),
      );
    return Object.fromEntries(
      Array.from(numbers, (number, index) => [findKey(index), points.groups[number - 1]?.value ?? null]),
    );
  };
  const filter = 'filter: { keys: ["1", "2", "12"] }';
  expect(await readGroups(`${filter}, grouping: { by: LABEL }`)).toEqual({
    1: 'kind 1',
    2: 'kind 2',
    12: null,
  });
  expect(await readGroups(`${filter}, grouping: { by: SUGGESTION }`)).toEqual({
    1: null,
    2: null,
    12: 'kind 0',
  });
  expect(await readGroups(`${filter}, grouping: { by: METADATA, path: ["parity"] }`)).toEqual({
    1: '1',
    2: '0',
    12: '0',
  });
  expect(Object.keys(await readGroups('grouping: { by: ISSUE }'))).toHaveLength(36);
});

test('samples give one image for each occupied cell', async () => {
  const getCell = ({ x, y }) => `${Math.floor(4 * x)} ${Math.floor(4 * y)}`;
  const { positions } = await readMap();
  const readSamples = (count: number) =>
    readCollection(
      `map { samples(cellSize: 0.25, column: 0, row: 0, columnCount: ${count}, rowCount: 5) { image { key } } }`,
    );
  const { samples } = (await readSamples(5)).map;
  expect(samples.map(({ image }) => getCell(positions[image.key])).sort()).toEqual(
    [...new Set(Object.values(positions).map(getCell))].sort(),
  );
  await expect(readSamples(500)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test('a replaced image moves to its new kind, and an area of an earlier layout has no images', async () => {
  const before = await readMap();
  await server.putImages('colours', [{ key: '0', base64: base64(100) }], 'replace: true');
  await readMap();
  const area = formatArea(before, 1);
  expect(await listKeys(area)).toContain(0);
  await server.job((await server.ask('mutation { startMapLayout(collection: "colours") { id } }')).id);
  expect(await listKeys(area)).toEqual([]);
  expect(await server.sql('SELECT count(*)::int FROM "MapPoint"')).toEqual([{ count: 36 }]);
  await expect(listKeys('mapArea: { layoutId: 1, polygon: [] }')).rejects.toThrow(/three or more vertices/);
});

test('a map is laid out again when its collection has outgrown it, or searches with a vector set', async () => {
  await server.createCollection('growing');
  expect((await readMap('growing')).positions).toEqual({});
  await putSeeds(0, 3, 'growing');
  const small = await readMap('growing');
  await putSeeds(3, 15, 'growing');
  const large = await readMap('growing');
  const table = Array.from({ length: 15 }, (_, seed) => `${seed},${seed % 2},${1 - (seed % 2)}`).join('\n');
  await server.ask(`mutation {
    importVectors(collection: "growing", set: "parity", fileName: "vectors.csv", base64: "${btoa(table)}") { imported }
    setDefaultMeasure(collection: "growing", measure: "auto:with=parity") { name } }`);
  const fused = await readMap('growing');
  expect(new Set([small, large, fused].map(({ layoutId }) => layoutId)).size).toBe(3);
  expect(fused.positions).not.toEqual(large.positions);
});

test('many new images are placed at once, and the rest stay', async () => {
  await server.createCollection('many');
  await putSeeds(0, 30, 'many');
  const before = await readMap('many');
  await putSeeds(30, 96, 'many');
  const after = await readMap('many');
  expect(after).toMatchObject(before);
  expect(Object.values(after.positions).filter(Boolean)).toHaveLength(96);
});
