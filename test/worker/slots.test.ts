import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slots } from '../../worker/slots.ts';

test('lanes take turns, and each keeps its own order', async () => {
  const slots = new Slots(1);
  const release = await slots.acquire();
  const order = [];
  const all = ['a1', 'a2', 'a3', 'b1', 'b2'].map((name) => slots.hold({ lane: name[0] }, async () => order.push(name)));
  release();
  await Promise.all(all);
  expect(order).toEqual(['a1', 'b1', 'a2', 'b2', 'a3']);
});

test('nobody overtakes a large claim, until it is withdrawn', async () => {
  const slots = new Slots(2);
  await slots.acquire();
  const withdrawal = new AbortController();
  const large = slots.acquire({ size: 2, signal: withdrawal.signal });
  const small = slots.acquire({ lane: 'other' }).then(() => 'admitted');
  expect(await Promise.race([small, new Promise((resolve) => setImmediate(resolve, 'waiting'))])).toBe('waiting');
  withdrawal.abort(new Error('withdrawn'));
  await expect(large).rejects.toThrow('withdrawn');
  expect(await small).toBe('admitted');
});

test('every claim is served within the capacity, even when work fails', async () => {
  const claim = fc.record({
    lane: fc.constantFrom('a', 'b', 'c'),
    size: fc.integer({ min: 1, max: 3 }),
    ticks: fc.nat(5),
    fails: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(claim), async (claims) => {
    const slots = new Slots(3);
    let [taken, most] = [0, 0];
    const work = async ({ size, ticks, fails }) => {
      most = Math.max(most, (taken += size));
      while (ticks--) await null;
      taken -= size;
      if (fails) throw new Error('failed');
    };
    const endings = await Promise.allSettled(claims.map((item) => slots.hold(item, () => work(item))));
    expect(endings.map(({ status }) => status === 'rejected')).toEqual(claims.map(({ fails }) => fails));
    expect(most).toBeLessThanOrEqual(3);
  });
  await fc.assert(property, { seed: 1 });
});
