/** A problem's files by path. What cannot be edited as text is carried along as it came. */
export type Folder = ReadonlyMap<string, string | Blob>;

export const MANIFEST = /^problem\.(ya?ml|json)$/;
const CODE = /\.([cm]?[jt]s|py|c|cc|cpp|h|hpp|rs|go)$/;
const ARCHIVE = /\.(tgz|tar\.gz)$/i;
const LITTER = /(^|\/)(\.git|node_modules|__pycache__|__MACOSX|\.DS_Store|\.venv|\.env)(\/|$)/;
const LARGEST_TEXT = 500_000;
/** What a browser tab may safely unpack. The service has limits of its own. */
const LARGEST_UNPACKED = 500_000_000;

async function contentOf(blob: Blob): Promise<string | Blob> {
  if (blob.size > LARGEST_TEXT) return blob;
  const content = await blob.arrayBuffer();
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(content);
    return text.includes('\0') ? blob : text;
  } catch {
    return blob;
  }
}

export async function unzip(archive: Blob): Promise<[string, Blob][]> {
  const { unzipSync } = await import('fflate');
  const packed = new Uint8Array(await archive.arrayBuffer());
  let size = 0;
  let files: Record<string, Uint8Array<ArrayBuffer>>;
  try {
    files = unzipSync(packed, {
      filter: ({ name, originalSize }) =>
        !name.endsWith('/') && !LITTER.test(name) && (size += originalSize) <= LARGEST_UNPACKED,
    });
  } catch (error) {
    throw new Error('That zip file cannot be read. Pack the folder again, or drop the folder itself.', {
      cause: error,
    });
  }
  if (size > LARGEST_UNPACKED)
    throw new Error('That zip file unpacks to more than 500 MB. Leave out what the evaluator does not read.');
  return Object.entries(files).map(([path, content]) => [path.replaceAll('\\', '/'), new Blob([content])]);
}

/** Leaves out litter, opens a lone zip, and takes off the folders that hold everything. */
export async function folderOf(given: [string, Blob][]): Promise<{ folder: Folder; name?: string }> {
  const [lone] = given.length === 1 ? given : [];
  let files = lone && /\.zip$/i.test(lone[0]) ? await unzip(lone[1]) : given.filter(([path]) => !LITTER.test(path));
  if (files.length === 0)
    throw new Error('That holds no files. Choose the folder that has the seed and the evaluator.');
  let name = /^(.+)\.(zip|tar\.gz|tgz)$/i.exec(lone?.[0] ?? '')?.[1];
  for (;;) {
    const [top = ''] = files[0]?.[0].split('/') ?? [];
    if (!files.every(([path]) => path.startsWith(`${top}/`))) break;
    files = files.map(([path, blob]) => [path.slice(top.length + 1), blob]);
    name = top;
  }
  const read = await Promise.all(files.map(async ([path, blob]) => [path, await contentOf(blob)] as const));
  return { folder: new Map(read), name };
}

async function walk(entry: FileSystemEntry): Promise<[string, Blob][]> {
  const path = entry.fullPath.slice(1);
  if (LITTER.test(path)) return [];
  if (entry.isFile)
    return [[path, await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail))]];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: [string, Blob][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (batch.length === 0) return files;
    for (const child of batch) files.push(...(await walk(child)));
  }
}

export function chosenFiles(files: FileList | null): [string, Blob][] {
  return [...(files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);
}

/** Call it while the drop is being handled: the browser empties the transfer afterwards. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<[string, Blob][]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length > 0 ? (await Promise.all(entries.map(walk))).flat() : chosenFiles(files);
}

export function formOf(folder: Folder): FormData {
  const form = new FormData();
  for (const [path, content] of folder) form.append('files', new Blob([content]), path);
  return form;
}

/** Where some files go in the draft: data in `data/`, and a lone file of code as it is. Undefined for a whole problem. */
export function additionsIn(given: Folder): Folder | undefined {
  const paths = [...given.keys()];
  if (paths.some((path) => ARCHIVE.test(path))) return undefined;
  if (paths.some((path) => CODE.test(path) || MANIFEST.test(path))) return given.size === 1 ? given : undefined;
  return asData(given);
}

export function asData(given: Folder): Folder {
  return new Map([...given].map(([path, content]) => [`data/${path.replace(/^data\//, '')}`, content]));
}

export function asksModel(folder: Folder): boolean {
  return [...folder].some(
    ([path, text]) => MANIFEST.test(path) && typeof text === 'string' && /^ask\s*:|"ask"\s*:/m.test(text),
  );
}

export interface Fault {
  path: string;
  line: number;
  message: string;
}

/** The places in a refusal, written as `file:line`, that name these files, in the order in which it gives them. */
export function faultsIn(message: string, folder: Folder): Fault[] {
  const longestFirst = [...folder.keys()].sort((a, b) => b.length - a.length);
  return [...message.matchAll(/:([1-9]\d*)/g)].flatMap(({ index, 1: line }) => {
    const path = longestFirst.find((each) => message.endsWith(each, index));
    return path === undefined ? [] : [{ path, line: Number(line), message }];
  });
}
