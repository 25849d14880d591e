/** What a user does and sees, by role and name, on the page that `current` gives at the time. */
import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { barriersOn } from '../support/browser.ts';

export function handsOn(current) {
  const button = (name, within = current()) => within.getByRole('button', { name, exact: true });
  const dialog = () => current().getByRole('dialog');
  return {
    button,
    dialog,
    link: (name, within = current()) => within.getByRole('link', { name, exact: true }),
    region: (name) => current().getByRole('region', { name, exact: true }),
    see: (text, within = current()) => within.getByText(text).filter({ visible: true }).first().waitFor(),
    seeRow: (name, within = current()) => within.getByRole('row', { name }).waitFor(),
    seeStatus: (status) => current().getByRole('status').getByText(status, { exact: true }).waitFor(),
    seeTreeOf: (count) =>
      current()
        .getByRole('application', { name: `Tree of ${count} candidate` })
        .waitFor(),
    isAccessible: async () => expect(await barriersOn(current())).toEqual([]),
    searchInAddress: () => new URL(current().url()).pathname.split('/')[2],

    async confirm(verb) {
      await button(verb, dialog()).click();
      await dialog().waitFor({ state: 'detached' });
    },

    async choose(item) {
      await button(/^More for this/).click();
      await current().getByText(item, { exact: true }).click();
    },

    async type(path, text, within = current()) {
      await within.getByRole('textbox', { name: path }).press('ControlOrMeta+a');
      await current().keyboard.insertText(text);
    },

    /** Presses Tab until the target has the focus. */
    async tabTo(target) {
      await target.waitFor();
      for (let presses = 0; !(await target.evaluate((element) => element.matches(':focus'))); presses++) {
        expect(presses, 'presses of Tab').toBeLessThan(40);
        await current().keyboard.press('Tab');
      }
    },

    async download(target) {
      const [file] = await Promise.all([current().waitForEvent('download'), target.click()]);
      return readFile(await file.path(), 'utf8');
    },
  };
}
