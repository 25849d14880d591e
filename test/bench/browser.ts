/** How the browser app bears a long search, served by the real service. */
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { Page } from 'playwright-core';
import { median } from '../../worker/statistics.ts';
import { launchBrowser, visit } from '../support/browser.ts';
import { startService } from '../support/service.ts';
import { startLongSearch } from './long-search.ts';

/** Runs in the page: notes when both canvases first hold a picture. */
function watchForPictures() {
  const painted = (canvas) =>
    canvas.width > 300 &&
    canvas
      .getContext('2d')
      .getImageData(canvas.width / 2, 0, 40, canvas.height)
      .data.some(Boolean);
  globalThis.drawnAt = new Promise((resolve) => {
    const look = () => {
      const canvases = [...document.querySelectorAll('canvas')];
      if (canvases.length === 2 && canvases.every(painted)) resolve(performance.now());
      else requestAnimationFrame(look);
    };
    look();
  });
}

/** Gives a reader of the processor time that the page's thread has used since. A busy machine hardly changes it. */
async function startCpuClock(page: Page) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    await session.detach();
    return 1000 * metrics.find(({ name }) => name === 'TaskDuration')!.value;
  };
}

/** The gaps between the page's frames while some work goes on, in milliseconds. */
async function framesDuring(page: Page, work: () => Promise<unknown>) {
  await page.evaluate(() => {
    const times = (globalThis.frameTimes = []);
    const note = (time) => times === globalThis.frameTimes && times.push(time) && requestAnimationFrame(note);
    requestAnimationFrame(note);
  });
  const cpuUsed = await startCpuClock(page);
  await work();
  const cpu = Math.round(await cpuUsed());
  const times: number[] = await page.evaluate(() => globalThis.frameTimes);
  const gaps = times
    .slice(1)
    .map((time, at) => time - times[at]!)
    .sort((a, b) => a - b);
  const [typical, p95, longest] = [0.5, 0.95, 1].map((share) =>
    Math.round(gaps[Math.floor(share * (gaps.length - 1))]!),
  );
  return { median: typical, p95, longest, frames: gaps.length, cpu };
}

async function pan(page: Page) {
  const tree = page.getByRole('application');
  await page.getByRole('button', { name: 'Zoom in' }).click();
  await tree.hover();
  const { x, y, width, height } = (await tree.boundingBox())!;
  await page.mouse.down();
  const frames = await framesDuring(page, async () => {
    for (let step = 0; step < 240; step++) {
      await page.mouse.move(x + width / 2 + 150 * Math.sin(step / 12), y + height / 2 + 80 * Math.sin(step / 7));
    }
  });
  await page.mouse.up();
  await page.getByRole('button', { name: 'Show the whole tree' }).click();
  return frames;
}

async function flood(add: () => void, count: number, perSecond: number) {
  const started = performance.now();
  for (let added = 0; added < count; await sleep(5)) {
    for (; added < Math.min(count, ((performance.now() - started) / 1000) * perSecond); added++) add();
  }
}

export async function benchBrowser({ candidates = 50_000, loads = 5, arrivals = 1000 } = {}) {
  const [browser, service] = await Promise.all([launchBrowser(), startService()]);
  const open = async (id: string) => {
    const { page, complaints, close } = await visit(browser, service.url, { viewport: { width: 1440, height: 1300 } });
    const bodies: Promise<Buffer>[] = [];
    page.on('response', (response) => response.url().includes('/api/') || bodies.push(response.body()));
    await page.addInitScript(watchForPictures);
    const cpuUsed = await startCpuClock(page);
    await page.goto(`/searches/${id}`);
    const drawnAt: number = await page.evaluate(() => globalThis.drawnAt);
    const cpu = await cpuUsed();
    const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
    return { page, complaints, close, drawnAt, cpu, bytes };
  };

  try {
    const { id, add } = await startLongSearch(service, candidates);
    const times: number[] = [];
    while (times.length < loads - 1) {
      const { drawnAt, close } = await open(id);
      times.push(drawnAt);
      await close();
    }
    const { page, complaints, drawnAt, cpu, bytes } = await open(id);
    const framesWhilePanning = await pan(page);
    const framesAt100PerSecond = await framesDuring(page, () => flood(add, arrivals, 100));
    await page
      .getByRole('application', { name: `Tree of ${(candidates + arrivals).toLocaleString('en-US')} ` })
      .waitFor();
    if (complaints.length > 0) throw new Error(complaints.join('\n'));
    return {
      candidates,
      firstLoadKilobytesGzipped: Math.round(bytes / 1000),
      millisecondsToChartAndTree: Math.round(median([...times, drawnAt])),
      cpuToChartAndTree: Math.round(cpu),
      framesWhilePanning,
      framesAt100PerSecond,
    };
  } finally {
    await browser.close();
    await service.close();
  }
}

if (import.meta.url === pathToFileURL(process.argv[1]!).href) console.log(await benchBrowser());
