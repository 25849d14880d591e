/** The problems, replies and network that the journeys are played on. */
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { scratchFolder } from '../support/service.ts';

export const HOSTILE = `<img src=x onerror="alert('markup')"><script>alert('script')</script>${'w'.repeat(120)}`;

export const programOf = (guess) => `export function guess() {\n  return ${guess};\n}\n`;
export const replyWith = (guess, idea) => `${idea}\n\n\`\`\`js\n${programOf(guess)}\`\`\``;

/** The score is the distance from 1000. */
export function problemNamed(name, manifest = {}, result = {}) {
  return {
    'problem.yaml': `name: ${name}\n${Object.entries({
      description: 'Guess the number.',
      direction: 'minimize',
      objectives: { size: 'minimize' },
      features: { size: { min: 0, max: 20 } },
      records: [
        { score: 5, by: 'Someone' },
        { score: 1, by: 'Someone else', on: 'another game' },
      ],
      ...manifest,
    })
      .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
      .join('')}`,
    'seed.js': programOf(0),
    'evaluate.js': `export function evaluate(program) {
      const size = program.guess();
      if (!Number.isFinite(size)) return { invalid: 'not a number' };
      return { score: Math.abs(1000 - size), metrics: { size }, feedback: 'It guessed ' + size, ...${JSON.stringify(result)} };
    }`,
  };
}

/** Markup wherever an author can put text, and a picture that would call `home` if it could. */
export function hostileProblem(home) {
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" onload="alert('picture')">
    <script>fetch('${home}/stolen')</script><image href="${home}/stolen" /><circle r="4" /></svg>`;
  const records = [{ score: 5, by: HOSTILE, source: "javascript:alert('link')" }];
  return problemNamed(
    'hostile',
    { description: HOSTILE, records },
    { picture, feedback: HOSTILE, cases: { [HOSTILE.slice(0, 60)]: 1, constructor: 2 } },
  );
}

export async function writeFolder(files) {
  const folder = await scratchFolder();
  for (const [path, text] of Object.entries(files)) await writeFile(join(folder, path), text);
  return folder;
}

/** Stands between the browser and the service, to cut the connection and to see what crosses it. */
export async function startRelay(target) {
  const paths = [];
  const streams = new Set();
  let broken = false;
  const server = createServer((incoming, response) => {
    if (broken) return response.destroy();
    const { url, method, headers } = incoming;
    paths.push(url);
    if (url.includes('/events')) streams.add(response);
    const onward = request(target + url, { method, headers, agent: false }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(onward.on('error', () => response.destroy()));
    response.on('close', () => streams.delete(response) && onward.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    paths,
    streams: () => streams.size,
    cut() {
      broken = true;
      server.closeAllConnections();
    },
    restore: () => (broken = false),
    close: () => server.close().closeAllConnections(),
  };
}
