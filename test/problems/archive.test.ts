import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import tar from 'tar-stream';
import { describe, expect, it } from 'vitest';
import { Refusal } from '../../server/errors.ts';
import { unpack, zip } from '../../server/problems/archive.ts';
import { builtinFiles, builtinNames } from '../../server/problems/builtin.ts';
import { readFolder } from '../../server/problems/folder.ts';
import { PROBLEM_LIMITS } from '../../server/problems/limits.ts';
import { asText, onDisk, SAMPLE, under } from './samples.ts';

const LITTER = {
  '.env': 'KEY=1',
  'ramify.yaml': 'models: []',
  'server.pem': 'key',
  '.git/HEAD': 'x',
  'node_modules/a/index.js': 'x',
  'py/pyvenv.cfg': '',
  'py/lib/a.py': 'x',
  'results/programs.sqlite': 'x',
  'results/gen_1/main.py': 'x',
  'openevolve_output/checkpoints/checkpoint_5/best_program.py': 'x',
  'openevolve_output/best/best_program_info.json': 'x',
};
const KEPT = { ...SAMPLE, 'results/best/main.py': 'a', 'openevolve_output/best/best_program.py': 'b' };

function tarOf(files, ...headers) {
  const pack = tar.pack();
  for (const [name, content] of Object.entries(files)) pack.entry({ name }, content);
  for (const header of headers) pack.entry(header);
  pack.finalize();
  return buffer(pack);
}

/** A zip of one file, whose entry in the directory claims another size. */
function claiming(size, content) {
  const bytes = Buffer.from(zip({ 'a.txt': content }));
  bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
}

describe('archives', () => {
  it.each([
    ['zip', zip],
    ['tar', tarOf],
    ['tar.gz', async (files) => gzipSync(await tarOf(under('./', files)))],
  ])('unpacks a %s without its litter', async (_, pack) => {
    expect(asText(await unpack(await pack({ ...KEPT, ...LITTER })))).toEqual(KEPT);
  });

  it('unpacks a large file', async () => {
    const { a } = await unpack(gzipSync(await tarOf({ a: Buffer.alloc(2 ** 25) }), { level: 1 }));
    expect(a.length).toBe(2 ** 25);
  });

  it('skips the links of a virtual environment', async () => {
    const link = { name: 'py/bin/python', type: 'symlink', linkname: '../../../python' };
    expect(asText(await unpack(await tarOf({ ...SAMPLE, 'py/pyvenv.cfg': '' }, link)))).toEqual(SAMPLE);
  });

  it.each([
    ['what is no archive', () => Buffer.from('name: a'), /not a zip, tar or tar.gz/],
    ['a path that climbs out', () => zip({ 'a/../../b': '' }), /leaves the folder/],
    ['an absolute path', () => tarOf({ '/a': '' }), /leaves the folder/],
    ['a link in a tar', () => tarOf({}, { name: 'a', type: 'symlink', linkname: '../b' }), /a is a link/],
    ['a link in a zip', () => zipSync({ a: [Buffer.from('../b'), { os: 3, attrs: 0o120777 << 16 }] }), /a is a link/],
    ['too many files', () => tarOf({ ...Array(PROBLEM_LIMITS.files + 1).fill('') }), /limit of 5000 files/],
    [
      'a large file',
      () => claiming(PROBLEM_LIMITS.bytes + 1, 'a'),
      /At a.txt, the problem is past the limit of 128 MB/,
    ],
    ['a file larger than it claims', () => claiming(10, 'a'.repeat(1e6)), /damaged/],
    [
      'gzip that inflates without end',
      () => Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(2 ** 23)))),
      /padding is past the limit of 16 MB/,
    ],
    ['a huge file', () => claiming(2 ** 31, 'a'), /limit of 512 MB/],
    ['half a zip', () => zip(SAMPLE).subarray(0, 200), /cut short/],
    ['half a tar.gz', async () => gzipSync(await tarOf(SAMPLE)).subarray(0, 200), /cut short/],
  ])('refuses %s', async (_, make, message) => {
    await expect(unpack(await make())).rejects.toThrow(message);
  });

  it('gives back what was zipped', async () => {
    const name = fc.oneof(fc.stringMatching(/^(dé\/)?[a-c東 ]{1,5}$/), fc.constantFrom('__proto__', 'constructor'));
    const property = fc.asyncProperty(fc.dictionary(name, fc.uint8Array(), { maxKeys: 5 }), async (files) => {
      const listed = (some) => Object.entries(some).map(([path, bytes]) => [path, [...bytes]]);
      expect(listed(await unpack(zip(files)))).toEqual(listed(files));
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('refuses a damaged archive, or still gives the true contents', async () => {
    const archives = [zip(SAMPLE), gzipSync(await tarOf(SAMPLE))];
    const property = fc.asyncProperty(fc.constantFrom(...archives), fc.nat(), fc.nat(7), async (archive, at, bit) => {
      const damaged = Buffer.from(archive);
      damaged[at % damaged.length] ^= 1 << bit;
      const outcome = await unpack(damaged).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(Refusal);
      else expect(Object.values(SAMPLE)).toEqual(expect.arrayContaining(Object.values(asText(outcome))));
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

describe('folders', () => {
  it('reads a folder without its litter, and an archive in its place', async () => {
    expect(asText(await readFolder(onDisk({ ...KEPT, ...LITTER })))).toEqual(KEPT);
    expect(asText(await readFolder(join(onDisk({ 'a.zip': zip(SAMPLE) }), 'a.zip')))).toEqual(SAMPLE);
  });

  it('follows a link inside the folder', async () => {
    const root = onDisk(SAMPLE);
    symlinkSync('seed.ts', join(root, 'reference.ts'));
    expect(asText(await readFolder(root))['reference.ts']).toBe(SAMPLE['seed.ts']);
  });

  it.each([
    ['../outside.txt', /link is a link to something that is no part of the problem/],
    ['.env', /no part of the problem/],
    ['.', /link is a link to its own folder/],
    ['gone', /There is nothing at .*link/],
  ])('refuses a link to %s', async (target, message) => {
    const root = join(onDisk({ ...under('p/', { ...SAMPLE, '.env': 'KEY=1' }), 'outside.txt': 'private' }), 'p');
    symlinkSync(target, join(root, 'link'));
    await expect(readFolder(root)).rejects.toThrow(message);
  });

  it('says what is wrong with a path', async () => {
    const root = onDisk(SAMPLE);
    await expect(readFolder(join(root, 'gone'))).rejects.toThrow(/There is nothing at/);
    await expect(readFolder(join(root, 'problem.yaml'))).rejects.toThrow(/Give the problem's folder/);
  });

  it('lays a folder over the shared one that it extends', async () => {
    const files = await builtinFiles('circle-packing-26');
    expect(files['evaluate.ts']).toEqual(readFileSync('problems/_shared/circle-packing/evaluate.ts'));
    expect(files).not.toHaveProperty(['.extends']);
    const own = await readFolder(onDisk({ '.extends': 'circle-packing\r\n', 'evaluate.ts': 'mine' }));
    expect(asText(own)['evaluate.ts']).toBe('mine');
    await expect(readFolder(onDisk({ '.extends': '../tsp' }))).rejects.toThrow(/names no shared folder/);
  });

  it('knows the built-in problems by name', async () => {
    expect(builtinNames()).toContain('tsp');
    expect(builtinNames()).not.toContain('_shared');
    await expect(builtinFiles('bin-pakcing')).rejects.toThrow('Did you mean "bin-packing"?');
  });
});
