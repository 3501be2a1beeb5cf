/** The entry point of an encoder's process. Its arguments are the measure file, its revision and the encoder's name. */
import { Worker } from 'node:worker_threads';
import { checkVector, type EncoderModel } from '@kolmo/distance';
import { readMeasureFile } from '@kolmo/distance/measure-files';
import type { EncoderReply, EncoderRequest } from './messages.js';

const [file, revision, name] = process.argv.slice(2);
let loaded: { model: EncoderModel; dimensions: number } | undefined;

async function loadEncoder(): Promise<NonNullable<typeof loaded>> {
  const content = await readMeasureFile(file);
  if (content.revision !== revision)
    throw new Error('its file has changed since Kolmo started. Restart Kolmo');
  const encoder = content.encoders.find((candidate) => candidate.name === name)!;
  return { model: Object(await encoder.loadModel()) as EncoderModel, dimensions: encoder.dimensions };
}

async function encodeInputs(request: EncoderRequest): Promise<Float32Array[]> {
  const { model, dimensions } = (loaded ??= await loadEncoder());
  const [method, inputs] =
    'images' in request
      ? (['encodeImages', request.images] as const)
      : (['encodeTexts', request.texts] as const);
  if (typeof model[method] !== 'function') throw new Error(`"loadModel" returned no function "${method}"`);
  const inputCount = inputs.length;
  const vectors = await model[method](inputs as never);
  if (!Array.isArray(vectors) || vectors.length !== inputCount)
    throw new Error(`"${method}" must return an array of ${inputCount} vectors, one per input`);
  return vectors.map((values: ArrayLike<number>) => {
    if (values?.length !== dimensions)
      throw new Error(
        `"${method}" returned a vector of length ${values?.length}, but "dimensions" is ${dimensions}`,
      );
    return checkVector(Float32Array.from(values));
  });
}

process.on('message', (request: EncoderRequest) => {
  void encodeInputs(request)
    .then(
      (vectors): EncoderReply => ({ vectors }),
      (error: unknown): EncoderReply => ({ error: error instanceof Error ? error.message : String(error) }),
    )
    .then((reply) => process.send!(reply));
});
process.on('disconnect', () => process.exit());

// A model that blocks this thread would never see the disconnect, so another thread watches for the parent's exit.
new Worker(
  `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, 'SIGKILL'), 1000)`,
  { eval: true },
).unref();
