import { stringify } from 'yaml';
import { builtinParts } from './problems/builtin.ts';
import type { ProblemRegistry } from './problems/registry.ts';
import type { SearchRequest } from './search/request.ts';

const ABOUT =
  'Online bin packing, as in the gallery, on one long instance: 5,000 items with Weibull sizes, in bins of 100.';

/**
 * The search that a newcomer sees first. On the gallery's short instances few changes beat best fit, and a busy machine
 * can take a minute to find one. On a long instance about one in ten does.
 */
export async function exampleRequest(problems: ProblemRegistry): Promise<SearchRequest> {
  const [gallery, code] = await builtinParts('bin-packing');
  const manifest = {
    ...gallery,
    name: 'bin-packing-weibull',
    description: `${ABOUT}\n\n${gallery.description}`,
    params: { distribution: 'weibull', lengths: [5000], testFactor: 3 },
  };
  const { row } = await problems.submit({ ...code, 'problem.yaml': stringify(manifest) });
  return { problem: row.name, version: row.version, strategy: 'model-free', label: 'Example', budget: { seconds: 60 } };
}
