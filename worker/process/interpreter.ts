import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { messageOf } from '../text.ts';

export interface Interpreter {
  executable: string;
  /** The files and folders that it needs in order to run. */
  paths: string[];
  /** Each path on the way from `executable` to the file itself. */
  links: string[];
}

/** Asks the interpreter itself, since the name given may be a shim or a chain of links into other installations. */
const INSPECT = `
import json, os, sys
links = [sys.executable]
while os.path.islink(links[-1]):
    links.append(os.path.normpath(os.path.join(os.path.dirname(links[-1]), os.readlink(links[-1]))))
prefixes = [form(prefix) for prefix in (sys.prefix, sys.base_prefix) for form in (str, os.path.realpath)]
print(json.dumps({"executable": sys.executable, "minor": sys.version_info[1], "prefixes": prefixes, "links": links}))
`;

const Inspection = z.object({
  executable: z.string(),
  minor: z.int(),
  prefixes: z.array(z.string()),
  links: z.array(z.string()),
});

/** Not the whole prefix: an environment may have been made in a folder that also holds keys. */
const PARTS = ['bin', 'lib', 'lib64', 'include', 'share', 'pyvenv.cfg'];

const OLDEST_MINOR = 9;

/** That of the active environment. Conda's base one is active without anybody's asking. */
function usualInterpreter(): string {
  const { VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = process.env;
  const prefixes = [VIRTUAL_ENV, CONDA_DEFAULT_ENV !== 'base' && CONDA_PREFIX, '/usr'];
  return prefixes.flatMap((prefix) => (prefix ? join(prefix, 'bin/python3') : [])).find(existsSync) ?? 'python3';
}

export async function findInterpreter(named: string | undefined): Promise<Interpreter> {
  const command = named || usualInterpreter();
  try {
    const { stdout } = await promisify(execFile)(command, ['-I', '-c', INSPECT]);
    const { executable, minor, prefixes, links } = Inspection.parse(JSON.parse(stdout.trim().split('\n').at(-1) ?? ''));
    if (minor < OLDEST_MINOR) throw new Error('it is too old');
    const paths = [...new Set(prefixes)].flatMap((prefix) => PARTS.map((part) => join(prefix, part)));
    return { executable, links, paths: paths.filter((path) => existsSync(path)) };
  } catch (error) {
    const cause = messageOf(error).startsWith('Command failed') ? 'it exited with an error' : messageOf(error);
    throw new Error(
      `${command} cannot run Python problems (${cause}). ` +
        `Set RAMIFY_PYTHON to an interpreter of Python 3.${OLDEST_MINOR} or later, such as .venv/bin/python.`,
      { cause: error },
    );
  }
}
