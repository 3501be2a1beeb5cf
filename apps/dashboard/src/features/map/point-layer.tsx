import { TriangleAlert } from 'lucide-react';
import { useEffect, useLayoutEffect, useState, type ReactNode } from 'react';
import {
  createBufferInfoFromArrays,
  createProgramInfo,
  drawBufferInfo,
  setAttribInfoBufferFromArray,
  setBuffersAndAttributes,
  setUniforms,
  type BufferInfo,
  type ProgramInfo,
} from 'twgl.js';
import type { Projection } from '@/features/map/geometry';
import type { ColouredPoints } from '@/features/map/points';

const VERTEX_SHADER = `
attribute vec2 position;
attribute vec4 colour;
uniform vec2 offset, scale;
uniform float pointSize;
varying vec4 pointColour;
void main() {
  gl_Position = vec4(offset + scale * position, 0, 1);
  gl_PointSize = pointSize;
  pointColour = colour;
}`;

const FRAGMENT_SHADER = `
precision mediump float;
varying vec4 pointColour;
void main() {
  if (length(gl_PointCoord - 0.5) > 0.55) discard;
  gl_FragColor = pointColour;
}`;

/** In CSS pixels. Between the bounds, the points together cover a constant share of the map. */
const POINT_SIZE = { min: 1.5, max: 9, share: 0.22 };

/** Without a GPU, more points than this take too long for each frame of a gesture. */
const MAX_EMULATED_POINTS = 5000;

interface Renderer {
  gl: WebGLRenderingContext;
  program: ProgramInfo;
  buffers: BufferInfo;
  /** False where WebGL is emulated on the CPU, as in many virtual machines. */
  isAccelerated: boolean;
}

/** `failIfMajorPerformanceCaveat` would miss Chromium's SwiftShader. */
function isEmulated(gl: WebGLRenderingContext): boolean {
  const parameter = gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
  return /swiftshader|llvmpipe|software|basic render/i.test(String(gl.getParameter(parameter)));
}

/** Null where the browser has no WebGL. */
function createRenderer(canvas: HTMLCanvasElement): Renderer | null {
  const gl = canvas.getContext('webgl', { antialias: false, depth: false });
  if (!gl || gl.isContextLost()) return null;
  const program = createProgramInfo(gl, [VERTEX_SHADER, FRAGMENT_SHADER]);
  const buffers = createBufferInfoFromArrays(gl, {
    position: { numComponents: 2, data: new Float32Array(2) },
    colour: { numComponents: 4, data: new Uint8Array(4) },
  });
  gl.useProgram(program.program);
  setBuffersAndAttributes(gl, program, buffers);
  return { gl, program, buffers, isAccelerated: !isEmulated(gl) };
}

function uploadPoints({ gl, buffers }: Renderer, { coordinates, colours }: ColouredPoints): void {
  setAttribInfoBufferFromArray(gl, buffers.attribs!.position, coordinates);
  setAttribInfoBufferFromArray(gl, buffers.attribs!.colour, colours);
}

function drawPoints({ gl, program, buffers }: Renderer, count: number, projection: Projection): void {
  const { width, height, left, top, scale } = projection;
  const pointSize = Math.min(
    POINT_SIZE.max,
    Math.max(POINT_SIZE.min, (POINT_SIZE.share * scale) / Math.sqrt(count)),
  );
  gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
  gl.clear(gl.COLOR_BUFFER_BIT);
  setUniforms(program, {
    offset: [(2 * left) / width - 1, 1 - (2 * top) / height],
    scale: [(2 * scale) / width, (-2 * scale) / height],
    pointSize: pointSize * devicePixelRatio,
  });
  drawBufferInfo(gl, buffers, gl.POINTS, count);
}

interface PointLayerProps {
  points: ColouredPoints;
  projection: Projection;
  /** `projection`, once it has stopped changing. */
  settledProjection: Projection;
  isDimmed: boolean;
}

/** Draws all points in one call. Where that is slow, a gesture transforms the canvas, which is drawn again when it ends. */
export function PointLayer({ points, projection, settledProjection, isDimmed }: PointLayerProps): ReactNode {
  const [canvas, setCanvas] = useState<HTMLCanvasElement | null>(null);
  const [renderer, setRenderer] = useState<Renderer | null>();
  useEffect(() => {
    if (!canvas) return;
    const start = (): void => setRenderer(createRenderer(canvas));
    const listeners = new AbortController();
    // A lost context is restored only if the event's default is prevented.
    canvas.addEventListener('webglcontextlost', (event) => event.preventDefault(), {
      signal: listeners.signal,
    });
    canvas.addEventListener('webglcontextrestored', start, { signal: listeners.signal });
    start();
    return () => listeners.abort();
  }, [canvas]);
  useLayoutEffect(() => {
    if (renderer) uploadPoints(renderer, points);
  }, [renderer, points]);
  const drawn =
    renderer?.isAccelerated || points.count <= MAX_EMULATED_POINTS ? projection : settledProjection;
  useLayoutEffect(() => {
    if (renderer) drawPoints(renderer, points.count, drawn);
  }, [renderer, points, drawn]);
  const factor = projection.scale / drawn.scale;
  const [offsetX, offsetY] = [projection.left - factor * drawn.left, projection.top - factor * drawn.top];
  return (
    <>
      <canvas
        ref={setCanvas}
        aria-hidden
        width={Math.round(projection.width * devicePixelRatio)}
        height={Math.round(projection.height * devicePixelRatio)}
        style={{ transform: `translate(${offsetX}px, ${offsetY}px) scale(${factor})` }}
        className={`absolute inset-0 size-full origin-top-left ${isDimmed ? 'opacity-45' : ''}`}
      />
      {renderer === null && (
        <p role="status" className="absolute inset-x-3 top-3 flex gap-2 text-warning">
          <TriangleAlert />
          This browser has no WebGL, so the map shows thumbnails but no points.
        </p>
      )}
    </>
  );
}
