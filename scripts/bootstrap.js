// A step of the build: puts the sandbox's bootstrap scripts in place of the module that bundles them, so that no thread
// has to load a bundler as it starts.
import { writeFileSync } from 'node:fs';

const url = new URL('../dist/worker/isolate/bootstrap.js', import.meta.url);
const scripts = Object.entries(await import(url.href));
writeFileSync(url, scripts.map(([name, script]) => `export const ${name} = ${JSON.stringify(script)};\n`).join(''));
