import { createRequire } from 'node:module';
import type IsolatedVm from 'isolated-vm';
import { ADDON_PACKAGE } from '../../scripts/addon.js';
import { messageOf } from '../text.ts';

const ADVICE = 'Start Ramify through `npm start` or the `ramify` command, or run its scripts/addon.js, to build it.';

let loaded: typeof IsolatedVm | undefined;

/** isolated-vm for this version of Node. Throws unless it loads and has the fix that docs/sandbox.md describes. */
export function loadAddon(): typeof IsolatedVm {
  if (loaded) return loaded;
  let addon: typeof IsolatedVm;
  try {
    addon = createRequire(import.meta.url)(ADDON_PACKAGE) as typeof IsolatedVm;
  } catch (error) {
    const [cause] = messageOf(error).split('\n');
    throw new Error(`The addon ${ADDON_PACKAGE} does not load (${cause}). ${ADVICE}`, { cause: error });
  }
  if (runsGettersInCopies(addon))
    throw new Error(`The addon ${ADDON_PACKAGE} was built without its security fix. ${ADVICE}`);
  return (loaded = addon);
}

function runsGettersInCopies({ Isolate }: typeof IsolatedVm): boolean {
  const isolate = new Isolate();
  const context = isolate.createContextSync();
  try {
    context.evalSync('({ get a() { return 7 } })', { copy: true });
    return true;
  } catch {
    return false;
  } finally {
    isolate.dispose();
  }
}
