const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

export const NOTHING = '–';

export function count(value: number): string {
  return whole.format(value);
}

export function compact(value: number): string {
  return Math.abs(value) < 10_000 ? count(value) : short.format(value);
}

export function plural(value: number, noun: string, nouns = `${noun}s`): string {
  return `${count(value)} ${value === 1 ? noun : nouns}`;
}

/** At most so many significant digits. Whole numbers keep all of theirs. */
export function rounded(value: number, digits = 3): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return Number(value.toPrecision(digits)).toExponential();
  return size >= 10 ** digits ? value.toFixed(0) : String(Number(value.toPrecision(digits)));
}

export function signed(value: number): string {
  return (value > 0 ? '+' : value < 0 ? '−' : '') + rounded(Math.abs(value));
}

export function percent(part: number, total: number): string {
  if (total === 0) return NOTHING;
  const share = (100 * part) / total;
  return share > 0 && share < 0.1 ? '<0.1%' : `${share.toFixed(share > 0 && share < 10 ? 1 : 0)}%`;
}

export function dollars(value: number | null): string {
  if (value === null) return 'unknown';
  if (value === 0) return '$0';
  return `$${value < 0.1 ? Number(value.toPrecision(2)) : value.toFixed(2)}`;
}

export function duration(seconds: number): string {
  if (seconds === 0) return '0 s';
  if (seconds < 0.9995) return `${rounded(seconds * 1000, seconds < 0.01 ? 2 : 3)} ms`;
  if (seconds < 10) return `${rounded(seconds, 2)} s`;
  const total = Math.round(seconds);
  const pair = (large: number, unit: string, small: number, smallUnit: string): string =>
    `${Math.floor(large)} ${unit}${small >= 1 ? ` ${Math.floor(small)} ${smallUnit}` : ''}`;
  if (total < 60) return `${total} s`;
  if (total < 3600) return pair(total / 60, 'min', total % 60, 's');
  if (total < 86_400) return pair(total / 3600, 'h', (total % 3600) / 60, 'min');
  return pair(total / 86_400, 'd', (total % 86_400) / 3600, 'h');
}

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium' });
}

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${rounded(size / 1e3)} KB` : `${rounded(size / 1e6)} MB`;
}

export function listed(parts: string[], type: 'conjunction' | 'disjunction' = 'conjunction'): string {
  return new Intl.ListFormat('en-GB', { type }).format(parts);
}
