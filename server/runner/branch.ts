/** Hands a result back as a new branch. The user's files, index, HEAD and other branches stay as they are. */
import { existsSync, readFileSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { remove } from '../../worker/process/workspace.ts';
import { Refusal } from '../errors.ts';
import { editable } from '../problems/repository.ts';
import { isPrivate, savedLike, textAt } from './checkout.ts';
import { asInput, type Git, gitIn, IDENTITY, items } from './git.ts';
import type { Project } from './project.ts';
import { pathFault } from './scorer.ts';
import type { Texts } from './sources.ts';

export interface Commit {
  files: Texts;
  message: string;
}

const UNCOMMITTED = 'Start where the search did\n\nThese changes were in the working tree, and not in HEAD.';

/** Builds commits in an index of its own. */
class CommitBuilder {
  tip: string | undefined;

  constructor(
    private readonly git: Git,
    private readonly root: string,
  ) {}

  /** Starts at HEAD with the changes to tracked files, as the starting point did. */
  async begin(): Promise<void> {
    const { git } = this;
    this.tip = (await git(['rev-parse', '--verify', '--quiet', 'HEAD']).catch(() => '')).trim() || undefined;
    await git(['read-tree', this.tip ?? '--empty']);
    const own = gitIn(this.root);
    // Porcelain, since plumbing would list every file whose times have changed.
    const status = items(
      await own(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=dirty']),
    );
    const dirty = status.map((line) => line.slice(3)).filter((path) => !isPrivate(path));
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], asInput(dirty));
  }

  async change(before: Texts, after: Texts): Promise<void> {
    const { git, root } = this;
    const removed = Object.keys(before).filter((path) => !Object.hasOwn(after, path));
    await git(['update-index', '--force-remove', '-z', '--stdin'], asInput(removed));
    for (const [path, text] of Object.entries(after).filter(([path, text]) => before[path] !== text)) {
      const file = join(root, path);
      const input = savedLike(textAt(file) === undefined ? undefined : readFileSync(file, 'utf8'), text);
      const blob = (await git(['hash-object', '-w', '--stdin', `--path=${path}`], { input })).trim();
      const mode = (await git(['ls-files', '--stage', '--', `:(literal)${path}`])).startsWith('100755')
        ? '100755'
        : '100644';
      await git(['update-index', '--add', '--replace', '--cacheinfo', `${mode},${blob},${path}`]);
    }
  }

  /** Makes none where nothing has changed. */
  async commit(message: string): Promise<void> {
    const { git, tip } = this;
    const tree = (await git(['write-tree'])).trim();
    if (tip && tree === (await git(['rev-parse', `${tip}^{tree}`])).trim()) return;
    const args = ['commit-tree', '--no-gpg-sign', ...(tip ? ['-p', tip] : []), tree];
    const input = `${message}\n`;
    // Git refuses where the user has never given it a name.
    this.tip = (await git(args, { input }).catch(() => git(args, { input, env: IDENTITY }))).trim();
  }
}

/** A branch that has this result already, or else a name that is free. */
async function branchFor(git: Git, name: string, tip: string): Promise<string> {
  const listing = await git(['for-each-ref', '--format=%(refname:lstrip=2) %(tree)', 'refs/heads']);
  const trees = new Map(listing.split('\n').map((line) => line.split(' ') as [string, string]));
  const tree = (await git(['rev-parse', `${tip}^{tree}`])).trim();
  const stem = `ramify${trees.has('ramify') ? '-' : '/'}${name.replace(/\.{2,}|\.$|\.(?=lock$)/g, '-')}`;
  for (let count = 1; ; count++) {
    const branch = count === 1 ? stem : `${stem}-${count}`;
    if (trees.get(branch) === tree) return branch;
    if ([...trees.keys()].some((other) => `${other}/`.startsWith(`${branch}/`))) continue;
    // With an empty old value, git refuses to move a branch that exists.
    await git(['update-ref', '-m', 'ramify', `refs/heads/${branch}`, tip, '']);
    return branch;
  }
}

/** `patch` leads from the starting point to the branch, byte for byte. */
export async function makeBranch(
  { root, manifest }: Project,
  seed: Texts,
  commits: Commit[],
): Promise<{ branch: string; patch: string }> {
  const isEditable = editable(manifest.repository);
  const fault = [seed, ...commits.map(({ files }) => files)].map((files) => pathFault(files, isEditable)).find(Boolean);
  if (fault) throw new Refusal(`No branch was made of the best program. ${fault}`);
  if (!existsSync(root)) throw new Refusal(`No branch was made, since ${root} is gone.`);
  const folder = await mkdtemp(join(tmpdir(), 'ramify-index-'));
  try {
    const git = gitIn(root, { GIT_INDEX_FILE: join(folder, 'index') });
    const builder = new CommitBuilder(git, root);
    await builder.begin();
    await builder.change({}, seed);
    await builder.commit(UNCOMMITTED);
    const start = builder.tip ?? '';
    for (const [index, { files, message }] of commits.entries()) {
      await builder.change(commits[index - 1]?.files ?? seed, files);
      await builder.commit(message);
    }
    const tip = builder.tip ?? '';
    return {
      branch: await branchFor(git, manifest.name, tip),
      patch: await git(['diff-tree', '-p', '--binary', start, tip]),
    };
  } finally {
    await remove(folder);
  }
}
