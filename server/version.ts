import { readFileSync } from 'node:fs';
import { assetUrl } from '../worker/launch.ts';

export const VERSION = (JSON.parse(readFileSync(assetUrl('package.json'), 'utf8')) as { version: string }).version;
