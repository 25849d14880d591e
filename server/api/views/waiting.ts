import { quoted } from '../../../worker/text.ts';
import { flagsText } from '../../problems/repository.ts';
import type { SearchListing } from '../../store/searches.ts';
import type { SearchDetail } from '../schemas/searches.ts';
import type { Services } from '../services.ts';

/** Who would have to come for a running search to go on, if anybody. `url` is this server's, as the caller knows it. */
export async function waiting(
  { external, catalog, workers }: Services,
  { search, problem: { name, version, runtime, manifest } }: SearchListing,
  url: string,
): Promise<SearchDetail['waiting']> {
  if (search.status !== 'running') return null;
  const isAway = (agent: string): boolean =>
    catalog.model(agent).agent !== undefined && !catalog.agents.some(({ model }) => model.name === agent);
  const away = search.models.find(isAway);
  if (away !== undefined) {
    const command = `ramify attach ${search.id} --url ${url} --agent ${quoted(away)}`;
    return { message: `This search waits for a runner with the agent "${away}":`, command };
  }
  if (runtime !== 'external') {
    if ((await workers()).some(({ runtimes }) => runtimes.includes(runtime))) return null;
    const message = `This search waits for a worker with the ${runtime} runtime. Start one with the server's DATABASE_URL:`;
    return { message, command: `ramify worker --runtimes ${runtime}` };
  }
  if (!external.evaluations.isNeglected({ problem: name, search: search.id })) return null;
  if (!manifest.repository)
    return {
      message: 'This search waits for a script to take its programs from /external/evaluations.',
      command: null,
    };
  return {
    message: `This search waits for a runner. Read this command, then run it in a checkout of ${name} (version ${version}):`,
    command: `ramify attach ${search.id} --url ${url} ${flagsText(manifest.repository)}`,
  };
}
