import AxeBuilder from '@axe-core/playwright';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { findProgram } from './outside.ts';

export const chromiumPath = process.env.CHROMIUM ?? findProgram('chromium', 'chromium-browser', 'google-chrome');
export const builtApp = fileURLToPath(new URL('../../dist/web', import.meta.url));

export function launchBrowser(): Promise<Browser> {
  if (!existsSync(builtApp)) throw new Error('The browser app is not built. Run `npx vite build` first.');
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return chromium.launch({ executablePath: chromiumPath, args });
}

export interface Visit {
  page: Page;
  /** Console errors, uncaught exceptions, pop-up alerts, and requests meant for any other host. */
  complaints: string[];
  close(): Promise<void>;
}

/** A visitor with cookies and storage of their own. */
export async function visit(browser: Browser, baseURL: string, options: BrowserContextOptions = {}): Promise<Visit> {
  const context = await browser.newContext({ baseURL, viewport: { width: 1440, height: 1000 }, ...options });
  // Long enough for a busy machine; it catches hangs.
  context.setDefaultTimeout(45_000);
  const page = await context.newPage();
  const complaints: string[] = [];
  page.on('console', (message) => {
    if (message.type() === 'error') complaints.push(`${message.text()} (${message.location().url})`);
  });
  page.on('pageerror', (error) => complaints.push(`Uncaught: ${error.stack}`));
  page.on('dialog', (dialog) => {
    complaints.push(`A script opened a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on('request', (request) => {
    const url = request.url();
    if (/^https?:/.test(url) && !url.startsWith(baseURL)) complaints.push(`A request left the service: ${url}`);
  });
  return { page, complaints, close: () => context.close() };
}

/** What axe finds serious or critical on the page as it stands. */
export async function barriersOn(page: Page): Promise<string[]> {
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
  return (await axe.analyze()).violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`),
    );
}
