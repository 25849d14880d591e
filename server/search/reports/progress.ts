import type { SearchListing } from '../../store/searches.ts';
import { signed } from '../history/candidate.ts';

/** Records are published to about this many digits. */
const RECORD_PRECISION = 1e-10;
/** A search has stalled once it has gone as long without a new best as it took to find this one, and at least this long. */
const STALLED_CANDIDATES = 20;

export interface Progress {
  state: 'at-record' | 'past-record' | 'stalled';
  message: string;
}

/** What a person should know before paying for more. */
export function progressOf({ search: { best, usage }, problem: { manifest } }: SearchListing): Progress | null {
  if (!best) return null;
  const leadOver = ({ score }: { score: number }): number => signed(best.score - score, manifest.direction);
  const [record] = manifest.records.filter(({ on }) => on === undefined).sort((a, b) => leadOver(a) - leadOver(b));
  const tolerance = RECORD_PRECISION * Math.abs(best.score);
  if (record && leadOver(record) >= -tolerance) {
    const published = `the published record, ${record.score} (${record.by})`;
    return leadOver(record) > tolerance
      ? {
          state: 'past-record',
          message: `The best is past ${published}. Check it independently before you claim that.`,
        }
      : { state: 'at-record', message: `The best is at ${published}. Further calls may well gain nothing.` };
  }
  const { since = Infinity } = best;
  const without = usage.candidates - since;
  if (without < Math.max(STALLED_CANDIDATES, since)) return null;
  return {
    state: 'stalled',
    message: `The search has stopped gaining: no new best in the last ${without} candidates.`,
  };
}
