import { join } from 'node:path';
import { writeFiles } from './pictures.js';
import type { TestServer } from './server.js';

/** A collection of a test server with its own directory, `root`. */
export class TestCollection {
  constructor(
    readonly server: TestServer,
    readonly name: string,
    readonly root = join(server.store.folder, name),
  ) {}

  /** Creates the collection, and imports `files` from `root/photos` without labels from directories. */
  static async create(
    server: TestServer,
    name: string,
    files: Parameters<typeof writeFiles>[1],
    options = '',
  ) {
    const collection = new TestCollection(server, await server.createCollection(name));
    await writeFiles(collection.getPath('photos'), files);
    await collection.runImport('photos', options);
    return collection;
  }

  getPath(relativePath: string): string {
    return join(this.root, relativePath);
  }

  runImport(directory = 'photos', options = '') {
    return this.server.importFolder(
      this.name,
      this.getPath(directory),
      `labelsFromFolders: false ${options}`,
    );
  }

  mutate(field: string, args = '', selection = '') {
    return this.server.ask(`mutation { ${field}(collection: "${this.name}" ${args}) ${selection} }`);
  }

  query(selection: string) {
    return this.server.ask(`{ collection(name: "${this.name}") { ${selection} } }`);
  }

  addLabel(key: string, label: string) {
    return this.mutate('labelImages', `images: { keys: ["${key}"] } add: ["${label}"]`, '{ id }');
  }

  getLabels() {
    return this.server.labels(this.name);
  }

  async getImages(): Promise<any[]> {
    return (await this.query('images(first: 1000) { nodes { key hash labels missing metadata previewUrl } }'))
      .images.nodes;
  }

  async getTrash(): Promise<any[]> {
    return (await this.query('deletedImages(first: 1000) { nodes { id key hash labels reason } }'))
      .deletedImages.nodes;
  }
}
