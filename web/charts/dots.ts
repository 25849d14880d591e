/** Past this many, drawing circles one by one would drop frames. */
const MOST_CIRCLES = 2500;

let scratch: { context: CanvasRenderingContext2D; image: ImageData } | undefined;

/** An opaque colour as the bytes of one pixel, whatever the machine's byte order. */
function pixelOf(colour: string): number {
  const rgb = Number.parseInt(colour.slice(1), 16);
  return new Uint32Array(Uint8Array.of(rgb >> 16, rgb >> 8, rgb, 255).buffer)[0] ?? 0;
}

/** Dots in canvas pixels, gathered by colour. Later colours are painted over earlier ones. */
export class Dots {
  readonly #layers: { colour: string; cross: boolean; places: number[] }[];
  #count = 0;

  constructor(colours: string[], crosses = '#000000') {
    this.#layers = [crosses, ...colours].map((colour, at) => ({ colour, cross: at === 0, places: [] }));
  }

  /** Without a colour it is a cross, which tells a failure by its shape. */
  add(x: number, y: number, colour: number | null): void {
    this.#layers[colour === null ? 0 : colour + 1]?.places.push(x, y);
    this.#count++;
  }

  /** The more dots, the smaller. */
  paint(context: CanvasRenderingContext2D): void {
    const radius = devicePixelRatio * Math.max(1, Math.min(4.5, 7.6 - 1.6 * Math.log10(this.#count)));
    if (this.#count > MOST_CIRCLES) return this.#stamp(context, radius);
    const arm = 0.7 * radius;
    context.lineWidth = devicePixelRatio;
    for (const { colour, cross, places } of this.#layers) {
      context.fillStyle = context.strokeStyle = colour;
      for (let at = 0; at < places.length; at += 2) {
        const [x, y] = [places[at] ?? 0, places[at + 1] ?? 0];
        context.beginPath();
        if (cross) {
          for (const side of [arm, -arm]) {
            context.moveTo(x - arm, y - side);
            context.lineTo(x + arm, y + side);
          }
          context.stroke();
        } else {
          context.arc(x, y, radius, 0, 2 * Math.PI);
          context.fill();
        }
      }
    }
  }

  /** Writes the pixels itself, and hands the canvas one image. */
  #stamp(context: CanvasRenderingContext2D, radius: number): void {
    const { width, height } = context.canvas;
    if (scratch?.image.width !== width || scratch.image.height !== height) {
      const spare = Object.assign(document.createElement('canvas'), { width, height }).getContext('2d');
      if (!spare) return;
      scratch = { context: spare, image: new ImageData(width, height) };
    }
    const pixels = new Uint32Array(scratch.image.data.buffer).fill(0);
    const reach = Math.floor(radius);
    const span = Array.from({ length: 2 * reach + 1 }, (_, at) => at - reach);
    for (const { colour, cross, places } of this.#layers) {
      const pixel = pixelOf(colour);
      const covers = (x: number, y: number): boolean =>
        cross ? Math.abs(x) === Math.abs(y) : Math.hypot(x, y) <= radius + 0.3;
      const shape = span.flatMap((y) => span.filter((x) => covers(x, y)).map((x) => y * width + x));
      for (let at = 0; at < places.length; at += 2) {
        const x = Math.round(places[at] ?? 0);
        const centre = Math.round(places[at + 1] ?? 0) * width + x;
        if (x >= reach && x < width - reach) for (const offset of shape) pixels[centre + offset] = pixel;
      }
    }
    scratch.context.putImageData(scratch.image, 0, 0);
    context.drawImage(scratch.context.canvas, 0, 0);
  }
}

/** A circle in canvas pixels, with a radius in CSS pixels. */
export function mark(
  context: CanvasRenderingContext2D,
  [x, y]: [number, number],
  { radius, fill, stroke }: { radius: number; fill?: string; stroke: string },
): void {
  context.beginPath();
  context.arc(x, y, radius * devicePixelRatio, 0, 2 * Math.PI);
  context.lineWidth = 1.5 * devicePixelRatio;
  context.strokeStyle = stroke;
  context.fillStyle = fill ?? 'transparent';
  context.fill();
  context.stroke();
}

/** The item closest to a place, if any is within reach of a finger. A scan of 50,000 takes less than a frame. */
export function nearest<Item>(items: Item[], distanceOf: (item: Item) => number): Item | undefined {
  let found: Item | undefined;
  let least = 18;
  for (const item of items) {
    const distance = distanceOf(item);
    if (distance < least) [found, least] = [item, distance];
  }
  return found;
}
