import { extname } from 'node:path';

const extension = extname(import.meta.url);

/** Node flags that let a child process or thread load our modules, whether we run from source or from a build. */
export const loaderFlags: string[] =
  extension === '.ts' ? ['--import', import.meta.resolve('@oxc-node/core/register')] : [];

/** The address of a module that is started rather than imported. `name` is relative to `base` and has no extension. */
export function moduleUrl(name: string, base: string): URL {
  return new URL(name + extension, base);
}

/** The address of a file that is not compiled, by its path from the root of the package. */
export function assetUrl(path: string): URL {
  return new URL((extension === '.ts' ? '../' : '../../') + path, import.meta.url);
}
