/** The part of OpenJPEG's WebAssembly build that is used here. The package has no types of its own. */
declare module '#openjpeg' {
  interface Frame {
    width: number;
    height: number;
    bitsPerSample: number;
    componentCount: number;
    isSigned: boolean;
  }

  interface Encoder {
    getDecodedBuffer(frame: Frame): Uint8Array;
    setDecompositions(levels: number): void;
    encode(): void;
    getEncodedBuffer(): Uint8Array;
    delete(): void;
  }

  export interface OpenJpeg {
    J2KEncoder: new () => Encoder;
  }

  export default function start(hooks: { print(line: string): void }): Promise<OpenJpeg>;
}
