import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll } from 'vitest';
import { ProcessRuntime } from '../../worker/process/runtime.ts';
import { LocalScorer } from '../../worker/scorer.ts';
import { findProgram, lacks } from '../support/outside.ts';
import { jobOf } from '../support/scoring.ts';

export const python = process.env.RAMIFY_PYTHON ?? '/usr/bin/python3';

const runs = (code) => spawnSync(python, ['-c', code]).status === 0;

export const lacksSandbox = () => lacks('bubblewrap', findProgram('bwrap')) || lacks('Python', runs('pass'));
export const lacksNumpy = () => lacks('numpy', runs('import numpy'));

/** Takes the indentation of the first line off every line. */
export function dedent(text) {
  const [indent] = /^ */.exec(text.replace(/^\n/, ''));
  return text.replace(/^\n/, '').replace(new RegExp(`^${indent}`, 'gm'), '');
}

const programOf = (source) =>
  typeof source === 'string' ? { entry: 'seed.py', files: { 'seed.py': dedent(source) } } : source;

/** A job of the process runtime. Unless a reference is given, the program is a candidate and not the seed. */
export function pythonJob({ program, evaluator, reference = '# seed', files, limits, harness, ...rest }) {
  return jobOf({
    ...rest,
    evaluator: '',
    program: programOf(program),
    reference: programOf(reference),
    limits: { seconds: 60, memoryMb: 256, ...limits },
    files: { 'evaluate.py': dedent(evaluator ?? 'def evaluate(program, context): return program.answer()'), ...files },
    harness: { runtime: 'process', evaluator: 'evaluate.py', ...harness },
  });
}

/** A runtime that is closed after the tests of the file. */
export function useRuntime(options = {}) {
  const runtime = new ProcessRuntime({ python, ...options });
  const scorer = new LocalScorer({ process: runtime }, 4);
  afterAll(() => scorer.close());
  return { runtime, scorer, score: (sketch) => scorer.score(pythonJob(sketch)) };
}

/** The processes whose command line holds a marker that the test made up. */
export function processesWith(marker) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(marker);
    } catch {
      return false;
    }
  });
}

/** A program that starts a marked sleeper in a session of its own, and then does `next`. All of it ends by itself. */
export const withSleeper = (marker, next) => `
  import subprocess, sys, time
  def answer():
      subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(100)', '${marker}'], start_new_session=True)
      ${next}`;
