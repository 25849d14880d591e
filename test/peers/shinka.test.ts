import { describe, expect, test } from 'vitest';
import { lacksSandbox, useRuntime } from '../worker/process.support.ts';

const runtime = useRuntime();
const score = (sketch) => runtime.score({ evaluator: HELPED, ...sketch, harness: { format: 'shinka' } });

const HELPED = `
  import argparse
  from shinka.core import run_shinka_eval
  def aggregate(results):
      return {'combined_score': sum(results) * flags.scale, 'public': {'runs': len(results), 'shape': 'round'},
              'private': {'held': 77, 'note': 'hidden'}, 'text_feedback': 'go on', 'extra_data': object()}
  if __name__ == '__main__':
      parser = argparse.ArgumentParser()
      parser.add_argument('--program_path')
      parser.add_argument('--results_dir')
      parser.add_argument('--scale', type=int, default=1)
      flags = parser.parse_args()
      print(run_shinka_eval(flags.program_path, flags.results_dir, 'play', 3, aggregate_metrics_fn=aggregate,
                            validate_fn=lambda value: (not value > 100, 'too large'), run_workers=2))`;

const writing = (files) => `
  import json, sys
  for name, content in ${files}.items():
      json.dump(content, open(f'{sys.argv[4]}/{name}.json', 'w'))
  sys.exit(0)`;

describe.skipIf(lacksSandbox())('a ShinkaEvolve evaluator', () => {
  test('takes its arguments, and keeps what is private from everything that a model reads', async () => {
    const program = 'def play(seed): return seed';
    const { metrics, ...result } = await score({ program, params: { arguments: { scale: 2 }, textFeedback: true } });
    expect(result).toMatchObject({ score: 12, feedback: 'go on\nshape: round' });
    expect(metrics).toEqual({ runs: 3, 'private.held': 77 });
    expect(JSON.stringify([result.feedback, result.logs, result.error])).not.toMatch(/hidden|77/);
    expect(await score({ program })).toMatchObject({ score: 6, feedback: 'shape: round' });
  });

  test.each([
    ['def play(seed): return seed * 50', 'invalid', /^too large/],
    ['def play(seed): return float("nan")', 'invalid', /combined_score is nan/],
    ['def play(seed):\n    return [][seed]', 'error', /^seed.py:2: IndexError/],
    ['import sys\nsys.exit(0)', 'error', /^seed.py:2: SystemExit/],
    ['import os\nos._exit(0)', 'error', /exited with code 0/],
    ['x = 1', 'invalid', /no attribute 'play'/],
  ])('gives no score to %j', async (program, status, error) => {
    expect(await score({ program })).toMatchObject({ status, score: null, error: expect.stringMatching(error) });
  });

  test.each([
    [`{'correct': {'correct': True}, 'metrics': {'combined_score': -3}}`, { score: -3 }],
    [`{'correct': {'correct': False, 'error': 'no'}, 'metrics': {'combined_score': 9}}`, { score: null, error: 'no' }],
    [`{'correct': {'correct': True}, 'metrics': {'combined_score': float('inf')}}`, { status: 'invalid' }],
    [`{'metrics': {'combined_score': 9}}`, { status: 'invalid' }],
    [`{'correct': {'correct': True}, 'metrics': {}}`, { status: 'error', blame: 'evaluator' }],
    [`{'correct': [], 'metrics': {}}`, { status: 'error', blame: 'evaluator' }],
  ])('may write %s itself', async (files, expected) => {
    expect(await score({ program: 'x = 1', evaluator: writing(files) })).toMatchObject(expected);
  });

  test('has a deadline', async () => {
    const result = await score({ program: 'import time\ntime.sleep(100)', limits: { seconds: 0.5 } });
    expect(result).toMatchObject({ status: 'timeout', blame: 'program' });
  });
});
