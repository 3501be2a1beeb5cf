// The shape moments: which edge directions lie beside which, and where. The picture's four undirected edge
// energies are averaged on a 16×16 grid, whatever its aspect. A cell's channels are the energies of 3×3 cells,
// two apart, then four of its position and the constant.
import { dotFloats, sumLanes } from '../algebra/vectors';
import { quantiseValues, scaleLanes } from './float-planes';
import { COARSE_GAIN, emphasis, poolMoments, position } from './moments';

const GRID = 16;
const LAYOUT_GRID = 8;
const STEP = 2;
const PLACES = GRID - 2 * STEP;
const CELLS = PLACES * PLACES;
const CHANNELS = 41;
const EDGES = memory.data(GRID * GRID * 16, 16);
const MAPS = memory.data((CHANNELS + 3) * CELLS * 4, 16);

/** The weight of source cell `from` in grid cell `to`: a tent that is at least one source cell wide. */
@inline function tent(to: i32, from: i32, count: i32): f32 {
  const apart = abs(position(to, GRID) - position(from, count)) * <f32>min(count, GRID);
  return max<f32>(0, 1 - apart / 2);
}

/** `scratch` takes 16 × columns bytes. */
function averageEdges(energies: usize, bytes: i32, columns: i32, rows: i32, scratch: usize): void {
  for (let y = 0; y < GRID; y++) {
    memory.fill(scratch, 0, columns * 16);
    let rowWeights: f32 = 0;
    for (let row = 0; row < rows; row++) {
      const weight = tent(y, row, rows);
      if (weight == 0) continue;
      rowWeights += weight;
      for (let column = 0; column < columns; column++) {
        const at = energies + (row * columns + column) * 4;
        const edges = f32x4.add(fourMaps(at, bytes), fourMaps(at + 4 * bytes, bytes));
        const to = scratch + column * 16;
        v128.store(to, f32x4.add(v128.load(to), f32x4.mul(edges, f32x4.splat(weight))));
      }
    }
    for (let x = 0; x < GRID; x++) {
      let edges = f32x4.splat(0);
      let weights: f32 = 0;
      const last = min(columns, ((x + 2) * columns) / GRID + 2);
      for (let column = max(0, ((x - 1) * columns) / GRID - 1); column < last; column++) {
        const weight = tent(x, column, columns);
        weights += weight;
        edges = f32x4.add(edges, f32x4.mul(v128.load(scratch + column * 16), f32x4.splat(weight)));
      }
      edges = f32x4.div(edges, f32x4.splat(weights * rowWeights));
      // Dividing by the root of the cell's contrast lets faint outlines count.
      const gain = f32x4.splat(1.25 / sqrt(sumLanes(edges) + 8));
      v128.store(EDGES + (y * GRID + x) * 16, f32x4.sqrt(f32x4.mul(edges, gain)));
    }
  }
}

@inline function fourMaps(at: usize, bytes: i32): v128 {
  return f32x4(load<f32>(at), load<f32>(at + bytes), load<f32>(at + 2 * bytes), load<f32>(at + 3 * bytes));
}

/** The edge layout: the four edge energies on an 8×8 grid, mostly relative to their cell's mean, at unit norm. */
function writeEdgeLayout(output: usize): void {
  for (let row = 0; row < LAYOUT_GRID; row++) {
    for (let column = 0; column < LAYOUT_GRID; column++) {
      let edges = f32x4.splat(0);
      // The filter [1 3 3 1] along both axes.
      for (let down = -1; down <= 2; down++) {
        for (let across = -1; across <= 2; across++) {
          const y = max(0, min(GRID - 1, 2 * row + down));
          const x = max(0, min(GRID - 1, 2 * column + across));
          const weight = (<u32>down < 2 ? 3 : 1) * (<u32>across < 2 ? 3 : 1);
          edges = f32x4.add(edges, scaleLanes(v128.load(EDGES + (y * GRID + x) * 16), <f32>weight));
        }
      }
      const x = position(column, LAYOUT_GRID);
      const y = position(row, LAYOUT_GRID);
      edges = f32x4.sub(edges, f32x4.splat((0.7 * sumLanes(edges)) / 4));
      v128.store(MAPS + (row * LAYOUT_GRID + column) * 16, scaleLanes(edges, emphasis(x * x + y * y, 0.14)));
    }
  }
  const count = 4 * LAYOUT_GRID * LAYOUT_GRID;
  quantiseValues(MAPS, count, COARSE_GAIN / sqrt(dotFloats(MAPS, MAPS, count) + 1), output);
}

export function poolShape(energies: usize, cells: i32, columns: i32, rows: i32, scratch: usize, out: usize, layout: usize): void {
  averageEdges(energies, cells * 4, columns, rows, scratch);
  writeEdgeLayout(layout);
  for (let row = 0; row < PLACES; row++) {
    for (let column = 0; column < PLACES; column++) {
      let to = MAPS + (row * PLACES + column) * 4;
      for (let down = 0; down <= 2 * STEP; down += STEP) {
        for (let across = 0; across <= 2 * STEP; across += STEP) {
          const from = EDGES + ((row + down) * GRID + column + across) * 16;
          for (let edge = 0; edge < 16; edge += 4, to += CELLS * 4) store<f32>(to, load<f32>(from + edge));
        }
      }
      const x = position(column, PLACES) * 1.09;
      const y = position(row, PLACES) * 1.09;
      store<f32>(to, x);
      store<f32>(to, y, CELLS * 4);
      store<f32>(to, 1.4 * x * x, CELLS * 8);
      store<f32>(to, 1.4 * y * y, CELLS * 12);
      store<f32>(to, emphasis(x * x + y * y, 0.36), CELLS * 16);
    }
  }
  poolMoments(MAPS, CHANNELS, CELLS, 0.7, 0.375, COARSE_GAIN, out);
}
