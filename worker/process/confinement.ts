/** What all our sandboxes share: the tool that makes them on each system, and the advice when it does not work. */
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { quoted } from '../text.ts';

export function isWithin(path: string, folders: string[]): boolean {
  return folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
}

export function findOnPath(program: string, folders = process.env.PATH ?? ''): string | undefined {
  const places = folders.split(delimiter).map((folder) => resolve(folder, program));
  return places.find((path) => existsSync(path));
}

const APPARMOR = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';

const APPARMOR_FIX = `AppArmor keeps bubblewrap from making user namespaces, as on Ubuntu 24.04. Allow it:
  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap`;

const CONTAINER_FIX = `A container forbids the namespaces that bubblewrap needs. Start it with:
  --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`;

export interface Host {
  platform: NodeJS.Platform;
  hasBubblewrap: boolean;
  isContainer: boolean;
  hasAppArmor: boolean;
}

function thisHost(): Host {
  return {
    platform: process.platform,
    hasBubblewrap: findOnPath('bwrap') !== undefined,
    isContainer: ['/.dockerenv', '/run/.containerenv'].some((path) => existsSync(path)),
    hasAppArmor: existsSync(APPARMOR) && readFileSync(APPARMOR, 'utf8').trim() === '1',
  };
}

/** What to do where no sandbox starts. */
export function sandboxAdvice({ platform, hasBubblewrap, isContainer, hasAppArmor }: Host = thisHost()): string {
  if (platform === 'darwin') return "macOS's sandbox cannot start inside another. Run Ramify from a plain terminal.";
  if (platform !== 'linux') return 'Sandboxes need Linux or macOS. On Windows, use WSL 2.';
  if (!hasBubblewrap) return 'Install bubblewrap 0.8 or later (apt install bubblewrap).';
  if (isContainer) return CONTAINER_FIX;
  return hasAppArmor ? APPARMOR_FIX : 'It takes bubblewrap 0.8 or later, and a kernel that allows user namespaces.';
}

export interface Access {
  /** Folders that cannot be read, but for what `readable` and `writable` name inside them. */
  hidden: string[];
  readable: string[];
  writable: string[];
  /** Among the writable ones. */
  temporary: string;
  network: 'none' | 'all' | { proxyPort: number };
}

/** On macOS: turns a line of the shell into one that runs it under Seatbelt. Every path must be a real one. */
export async function seatbelt(): Promise<(line: string, access: Access) => string> {
  // Its public entry starts proxies, which a sandbox without a network has no use for. So its version is pinned.
  const { wrapCommandWithSandboxMacOS } =
    await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');
  return (line, { hidden, readable, writable, temporary, network }) =>
    wrapCommandWithSandboxMacOS({
      // The library points TMPDIR at a folder that all its sandboxes share.
      command: `export TMPDIR=${quoted(temporary)}; ${line}`,
      binShell: '/bin/sh',
      needsNetworkRestriction: network !== 'all',
      ...(typeof network === 'object' && { httpProxyPort: network.proxyPort, enableWeakerNetworkIsolation: true }),
      allowUnixSockets: [...readable, ...writable],
      readConfig: { denyOnly: hidden, allowWithinDeny: [...readable, ...writable] },
      writeConfig: { allowOnly: [...writable, '/dev/null', '/dev/stdout', '/dev/stderr'], denyWithinAllow: [] },
    });
}
