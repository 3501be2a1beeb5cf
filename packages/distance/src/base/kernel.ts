const PAGE = 65536;

/** A kernel's constant tables lie below this address, and its callers' data above. */
const KERNEL_DATA_START = PAGE;

const compiled = new Map<string, WebAssembly.Module>();

/** Starts a module from `src/generated` on the given memory. */
export function instantiate<Exports>(wasm: string, memory: WebAssembly.Memory): Exports {
  let module = compiled.get(wasm);
  if (!module) {
    module = new WebAssembly.Module(Uint8Array.fromBase64(wasm));
    compiled.set(wasm, module);
  }
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Exports;
}

interface ViewType<View> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): View;
}

/** A WebAssembly kernel with a memory of its own, which is handed out like a stack. */
export class Kernel<Exports> {
  readonly exports: Exports;
  readonly #memory = new WebAssembly.Memory({ initial: 1 });
  /** That of `#memory`, whose getter is a slow call into the runtime. Kernels never grow their memory themselves. */
  #buffer = this.#memory.buffer;
  #top = KERNEL_DATA_START;

  constructor(wasm: string) {
    this.exports = instantiate<Exports>(wasm, this.#memory);
  }

  /** The address of `bytes` uncleared bytes. It is aligned, and a kernel may overrun the end by one vector. */
  allocate(bytes: number): number {
    const address = this.#top;
    this.#top += Math.ceil((bytes + 16) / 64) * 64;
    const missing = this.#top - this.#buffer.byteLength;
    if (missing > 0) {
      this.#memory.grow(Math.ceil(missing / PAGE));
      this.#buffer = this.#memory.buffer;
    }
    return address;
  }

  zeroed(bytes: number): number {
    const address = this.allocate(bytes);
    this.view(Uint8Array, address, bytes).fill(0);
    return address;
  }

  /** Copies `data` in and gives its address. */
  put(data: ArrayBufferView): number {
    const address = this.allocate(data.byteLength);
    this.view(Uint8Array, address, data.byteLength).set(
      new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
    );
    return address;
  }

  /** A window on the memory. The next allocation may detach it. */
  view<View>(Type: ViewType<View>, address: number, length: number): View {
    return new Type(this.#buffer, address, length);
  }

  /** Runs `work`, then frees what it allocated. */
  scoped<Result>(work: () => Result): Result {
    const top = this.#top;
    try {
      return work();
    } finally {
      this.#top = top;
    }
  }
}
