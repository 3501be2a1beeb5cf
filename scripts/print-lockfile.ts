/** Prints the lockfile's run-time part. An install of the tarball that starts from it gets the tested versions. */
import { installedPackages, LOCKED } from './dependencies.ts';

const packages = Object.fromEntries(installedPackages().map(({ folder }) => [folder, LOCKED[folder]]));
console.log(JSON.stringify({ lockfileVersion: 3, packages }));
