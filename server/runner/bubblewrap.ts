/** The sandbox of a runner on Linux: the machine as it is and read-only, without what is hidden. */
import { readdirSync, statSync } from 'node:fs';
import { type Access, findOnPath } from '../../worker/process/confinement.ts';

const ISOLATION = '--unshare-all --unshare-user --die-with-parent --cap-drop ALL --ro-bind / / --proc /proc --dev /dev';
const GPU_DEVICE = /^(nvidia.*|dri|kfd|dxg)$/;

type Mount = [path: string, ...flags: string[]];

/** The start of a command line. `moved` has writable folders that stand elsewhere, by the path at which they do. */
export function bubblewrap(
  { hidden, readable, writable, temporary, network }: Access,
  cwd: string,
  moved: Record<string, string> = {},
): string[] {
  const mounts: Mount[] = [
    ...hidden.map((path): Mount => (statSync(path).isFile() ? [path, '--ro-bind', '/dev/null'] : [path, '--tmpfs'])),
    ...Object.entries({ '/tmp': temporary, ...moved }).map(([path, folder]): Mount => [path, '--bind', folder]),
    ...readable.map((path): Mount => [path, '--ro-bind', path]),
    ...writable.filter((path) => !Object.values(moved).includes(path)).map((path): Mount => [path, '--bind', path]),
  ];
  const devices = readdirSync('/dev').filter((name) => GPU_DEVICE.test(name));
  return [
    findOnPath('bwrap') ?? 'bwrap',
    ...ISOLATION.split(' '),
    ...(network === 'all' ? ['--share-net'] : []),
    ...devices.flatMap((name) => ['--dev-bind', `/dev/${name}`, `/dev/${name}`]),
    // What lies inside a folder is mounted after it.
    ...mounts.sort(([a], [b]) => a.length - b.length).flatMap(([path, ...flags]) => [...flags, path]),
    ...['--chdir', cwd, '--'],
  ];
}
