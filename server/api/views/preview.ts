import type { NewSearch } from '../../search/create.ts';
import { estimate } from '../../search/reports/estimate.ts';
import type { Store } from '../../store/store.ts';
import type { Preview } from '../schemas/searches.ts';
import { messages } from './candidates.ts';

export async function previewOf(store: Store, search: NewSearch, signal: AbortSignal): Promise<Preview> {
  const preview = await estimate(store, search, signal);
  return { ...preview, messages: messages(preview.messages), warnings: search.warnings };
}
