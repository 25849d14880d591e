import type { Context, Verdict } from 'ramify/evaluator';

type Circle = [x: number, y: number, r: number];

interface Program {
  construct(count: number): unknown;
}

/** The room between a circle and its nearest wall, or another circle. Negative where they cross. */
interface Gap {
  circle: number;
  other?: number;
  width: number;
}

/** For feedback only: a gap this narrow counts as contact. Validity has no tolerance. */
const CONTACT = 1e-6;

export function evaluate(program: Program, { params: { count } }: Context<Program, { count: number }>): Verdict {
  const answer = program.construct(count);
  if (!Array.isArray(answer) || answer.length !== count) {
    const got = Array.isArray(answer) ? `an array of ${answer.length}` : typeof answer;
    return { invalid: `construct() must return an array of ${count} circles [x, y, r], not ${got}.` };
  }
  const malformed = [...answer].findIndex((item) => !isCircle(item));
  if (malformed >= 0) return { invalid: `Circle ${malformed} must be [x, y, r]: three finite numbers, with r >= 0.` };

  const circles = Array.from(answer, ([x, y, r]: Circle): Circle => [x, y, r]);
  const gaps = gapsOf(circles);
  const crossings = gaps.filter(({ width }) => !(width >= 0));
  if (crossings.length > 0) return { invalid: refusal(crossings) };

  const radii = circles.map(([, , r]) => r);
  const score = radii.reduce((sum, r) => sum + r, 0);
  const contacts = gaps.filter(({ width }) => width < CONTACT);
  const metrics = {
    radiusSpread: Math.max(...radii) - Math.min(...radii),
    wallContacts: contacts.filter(({ other }) => other === undefined).length,
    contacts: contacts.length,
  };
  return { score, metrics, feedback: advice(radii, gaps), picture: draw(circles, contacts), artifact: circles };
}

function isCircle(item: unknown): boolean {
  const values = Array.isArray(item) || ArrayBuffer.isView(item) ? (item as number[]) : [];
  return values.length === 3 && [...values].every(Number.isFinite) && values[2]! >= 0;
}

/** The published packings touch to the last bit under this very formula; Math.hypot rounds differently. */
function gapsOf(circles: Circle[]): Gap[] {
  return circles.flatMap(([x, y, r], circle) => [
    { circle, width: Math.min(x - r, y - r, 1 - (x + r), 1 - (y + r)) },
    ...circles.slice(0, circle).map(([u, v, s], other) => {
      return { circle, other, width: Math.sqrt((x - u) * (x - u) + (y - v) * (y - v)) - (r + s) };
    }),
  ]);
}

function refusal(crossings: Gap[]): string {
  const { circle, other, width } = crossings.reduce((worst, gap) => (gap.width < worst.width ? gap : worst));
  const fault = other === undefined ? `Circle ${circle} leaves the square` : `Circles ${other} and ${circle} overlap`;
  return (
    `${fault} by ${(-width).toExponential(2)} (faults in all: ${crossings.length}). There is no tolerance: ` +
    'as a last step, run the test in the description, and shrink each circle that fails until it passes.'
  );
}

function advice(radii: number[], gaps: Gap[]): string {
  const loose = radii
    .map((_, index) => {
      const own = gaps.filter(({ circle, other }) => circle === index || other === index);
      return { index, room: Math.min(...own.map(({ width }) => width)) };
    })
    .filter(({ room }) => room >= CONTACT)
    .sort((a, b) => b.room - a.room);
  const loosest = loose.slice(0, 5).map(({ index, room }) => `circle ${index} by ${room.toPrecision(2)}`);
  const growth =
    loose.length > 0
      ? `${loose.length} could grow where they stand: ${loosest.join(', ')}.`
      : 'Every circle touches something, so a gain needs moved centres, or radius traded between neighbours.';
  return `Radii run from ${Math.min(...radii).toFixed(4)} to ${Math.max(...radii).toFixed(4)}. ${growth}`;
}

function draw(circles: Circle[], contacts: Gap[]): string {
  const scaled = circles.map(([x, y, r]) => [x, 1 - y, r].map((value) => (400 * value).toFixed(1)));
  const centre = (index: number): string => scaled[index]!.slice(0, 2).join(' ');
  const discs = scaled.map(([x, y, r]) => `<circle cx="${x}" cy="${y}" r="${r}"/>`);
  const links = contacts.map(({ circle, other }) => (other === undefined ? '' : `M${centre(circle)}L${centre(other)}`));
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -8 416 416">
<rect x="-8" y="-8" width="416" height="416" fill="#f8fafc"/><path d="M0 0H400V400H0Z" fill="none" stroke="#475569"/>
<g fill="#bfdbfe" stroke="#1d4ed8">${discs.join('')}</g><path d="${links.join('')}" stroke="#c2410c"/></svg>`;
}
