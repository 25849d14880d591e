import type { Palette } from '../lib/theme.svelte.ts';

/** Past this many, drawing circles one by one would drop frames. */
const MOST_CIRCLES = 2500;

interface Scratch {
  spare: OffscreenCanvas;
  image: ImageData;
}

const scratches = new WeakMap<HTMLCanvasElement, Scratch>();

function scratchFor(canvas: HTMLCanvasElement): Scratch {
  const { width, height } = canvas;
  const kept = scratches.get(canvas);
  if (kept?.image.width === width && kept.image.height === height) return kept;
  const made = { spare: new OffscreenCanvas(width, height), image: new ImageData(width, height) };
  scratches.set(canvas, made);
  return made;
}

/** An opaque colour as the bytes of one pixel, whatever the machine's byte order. */
function pixelOf(colour: string): number {
  const rgb = Number.parseInt(colour.slice(1), 16);
  return new Uint32Array(Uint8Array.of(rgb >> 16, rgb >> 8, rgb, 255).buffer)[0] ?? 0;
}

/** The pixels of a disc or a cross, as steps from its centre in an image of this width. */
function shapeOf(radius: number, cross: boolean, width: number): Int32Array {
  const reach = Math.floor(radius);
  const span = Array.from({ length: 2 * reach + 1 }, (_, at) => at - reach);
  const covers = (x: number, y: number): boolean =>
    cross ? Math.abs(x) === Math.abs(y) : Math.hypot(x, y) <= radius + 0.3;
  return Int32Array.from(span.flatMap((y) => span.filter((x) => covers(x, y)).map((x) => y * width + x)));
}

/** Dots in canvas pixels. Later colours are painted over earlier ones, and all of them over the crosses. */
export class Dots {
  readonly #colours: string[];
  readonly #x: Float32Array;
  readonly #y: Float32Array;
  readonly #layer: Uint8Array;
  #count = 0;

  constructor(capacity: number, { ramp, bad }: Pick<Palette, 'ramp' | 'bad'>) {
    this.#colours = [bad, ...ramp];
    [this.#x, this.#y, this.#layer] = [
      new Float32Array(capacity),
      new Float32Array(capacity),
      new Uint8Array(capacity),
    ];
  }

  /** Without a step of the ramp it is a cross, which tells a failure by its shape. */
  add(x: number, y: number, shade: number | null): void {
    this.#x[this.#count] = x;
    this.#y[this.#count] = y;
    this.#layer[this.#count++] = shade === null ? 0 : shade + 1;
  }

  /** The more dots, the smaller. */
  paint(context: CanvasRenderingContext2D): void {
    const radius = devicePixelRatio * Math.max(1, Math.min(4.5, 7.6 - 1.6 * Math.log10(this.#count)));
    if (this.#count > MOST_CIRCLES) this.#stamp(context, radius);
    else this.#draw(context, radius);
  }

  #each(layer: number, visit: (x: number, y: number) => void): void {
    for (let at = 0; at < this.#count; at++) if (this.#layer[at] === layer) visit(this.#x[at] ?? 0, this.#y[at] ?? 0);
  }

  #draw(context: CanvasRenderingContext2D, radius: number): void {
    const arm = 0.7 * radius;
    const cross = (x: number, y: number): void => {
      context.beginPath();
      for (const side of [arm, -arm]) {
        context.moveTo(x - arm, y - side);
        context.lineTo(x + arm, y + side);
      }
      context.stroke();
    };
    const disc = (x: number, y: number): void => {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    };
    context.lineWidth = devicePixelRatio;
    this.#colours.forEach((colour, layer) => {
      context.fillStyle = context.strokeStyle = colour;
      this.#each(layer, layer === 0 ? cross : disc);
    });
  }

  /** Writes the pixels itself, and hands the canvas one image. */
  #stamp(context: CanvasRenderingContext2D, radius: number): void {
    const { width, height } = context.canvas;
    const { spare, image } = scratchFor(context.canvas);
    const pixels = new Uint32Array(image.data.buffer).fill(0);
    const edge = Math.ceil(radius) + 1;
    this.#colours.forEach((colour, layer) => {
      const [pixel, shape] = [pixelOf(colour), shapeOf(radius, layer === 0, width)];
      this.#each(layer, (x, y) => {
        if (x < edge || x > width - edge || y < edge || y > height - edge) return;
        const centre = Math.floor(y) * width + Math.floor(x);
        for (let at = shape.length - 1; at >= 0; at--) pixels[centre + (shape[at] ?? 0)] = pixel;
      });
    });
    spare.getContext('2d')?.putImageData(image, 0, 0);
    context.drawImage(spare, 0, 0);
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
