export {
  type ImageDirectory,
  type DirectoryImage,
  type DirectoryOptions,
  openDirectory,
} from './local/directory.js';
