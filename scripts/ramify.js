#!/usr/bin/env node
import { prepare } from './prepare.js';

prepare();
await import(new URL('../dist/server/cli/ramify.js', import.meta.url).href);
