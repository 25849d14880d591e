/** Runs PGlite, and answers the wire-protocol bytes that the main thread posts. Text that it posts is why it ends. */
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

const SYNC = 'S'.charCodeAt(0);
const TERMINATE = 'X'.charCodeAt(0);

/** After PostgreSQL has given up, as when its log cannot be written, PGlite would spin for ever. */
function endIfFatal(line: string): boolean {
  const [, lastWords] = /^[^"]*\[\d+\] (?:PANIC|FATAL): +(.*)/.exec(line) ?? [];
  if (lastWords === undefined) return false;
  parentPort?.postMessage(lastWords);
  process.exit(1);
}

const SETTINGS = [
  // The operating system caches the files too, so PostgreSQL's usual 128 MB would mostly hold them twice.
  'shared_buffers=32MB',
  // Requests wait while a table is analysed, and our queries follow keys, for which a small sample does.
  'default_statistics_target=5',
];
const startParams = [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ['-c', setting])];
const database = await PGlite.create(workerData as string, { startParams, onStderr: endIfFatal });
await database.exec('set search_path = ramify');
let unread = Buffer.alloc(0);

/** A message is a type byte and a length. The first one of a connection has no type, so it starts with a zero. */
function wholeMessages(): Buffer[] {
  const messages: Buffer[] = [];
  while (unread.length >= 5) {
    const length = unread[0] === 0 ? unread.readInt32BE(0) : 1 + unread.readInt32BE(1);
    if (unread.length < length) break;
    messages.push(unread.subarray(0, length));
    unread = unread.subarray(length);
  }
  return messages;
}

async function answer(posted: Uint8Array | 'close'): Promise<void> {
  if (posted === 'close') {
    await database.close();
    parentPort?.close();
    return;
  }
  unread = Buffer.concat([unread, posted]);
  const replies: Uint8Array[] = [];
  // As a stream, PGlite does not parse the reply a second time. It reuses the memory of each piece.
  const onRawData = (piece: Uint8Array): void => void replies.push(piece.slice());
  const messages = wholeMessages();
  for (const message of messages) {
    if (message[0] !== TERMINATE) await database.execProtocolRawStream(message, { onRawData });
    // A query's answer does not wait for the queries behind it.
    if (message[0] !== SYNC && message !== messages.at(-1)) continue;
    const reply = new Uint8Array(Buffer.concat(replies.splice(0)));
    if (reply.length > 0) parentPort?.postMessage(reply, [reply.buffer]);
  }
}

let turn = Promise.resolve();
parentPort?.on('message', (posted: Uint8Array | 'close') => {
  turn = turn.then(() => answer(posted));
});
parentPort?.postMessage(null);
