import fc from 'fast-check';
import { expect, test } from 'vitest';
import { causeIn, leadWithCause } from '../../worker/cause.ts';
import { resultOf } from '../../worker/result.ts';

test.each([
  [
    'a warning that quotes the word',
    "a.cpp: In function 'int main()':\na.cpp:2:5: warning: unused\n    2 | error: x\na.cpp:3:1: error: expected ';'\n    3 | }",
    "a.cpp:3:1: error: expected ';'",
  ],
  [
    'a linker',
    "/usr/bin/ld: a.o: in function `main':\na.cpp:(.text+0x5): undefined reference to `f()'\ncollect2: error: ld returned 1 exit status",
    "a.cpp:(.text+0x5): undefined reference to `f()'",
  ],
  ['rustc', 'error[E0425]: no value `x`\n --> a.rs:2:5\n\nerror: aborting', 'error[E0425]: no value `x`'],
  ['go', '# command-line-arguments\n./a.go:5:2: undefined: x\n./a.go:6:2: undefined: y', './a.go:5:2: undefined: x'],
  [
    'a panic',
    "thread 'main' panicked at a.rs:2:5:\nindex out of bounds\nnote: run with RUST_BACKTRACE=1",
    "thread 'main' panicked at a.rs:2:5: index out of bounds",
  ],
  ['Java', 'start\nException in thread "main" X: no\n\tat A.main(A.java:3)', 'Exception in thread "main" X: no'],
  ['anything else', 'step 1\r\nsh: 1: rustc: not found\r\n\r\n', 'sh: 1: rustc: not found'],
  ['silence', ' \n', ''],
])('the cause is found in the output of %s', (_, output, cause) => {
  expect(causeIn(output)).toBe(cause);
});

test.each([
  ['seed.py:3: AssertionError: \nArrays are not equal\n x: 1', 'seed.py:3: AssertionError: Arrays are not equal'],
  ['\n\nToo long.\nBy far.', 'Too long.'],
  ['Wrong answers:\r\n\r\n  Case 1:\r\n    got 2\r\n  Case 2:', 'Wrong answers: Case 1: got 2'],
  [
    'Traceback (most recent call last):\n  File "a.py", line 1\n    f()\nKeyError: \'$&\'',
    "Traceback (most recent call last): KeyError: '$&'",
  ],
])('the first line of the error %j names its cause', (message, line) => {
  const endings = [{ returned: { invalid: message } }, { failure: { status: 'error', blame: 'program', message } }];
  for (const ending of endings)
    expect(resultOf({ ...ending, logs: '', trace: [] }, 0).error.split(/\r?\n/)[0]).toBe(line);
});

test('completing a first line loses no text, and leaves none hanging', () => {
  const messages = fc.string({ unit: fc.constantFrom('a', 'b', ':', ' ', '\n', '\r\n'), maxLength: 40 });
  const holds = fc.property(messages, (message) => {
    const completed = leadWithCause(message);
    expect(completed.replace(/\s/g, '')).toBe(message.replace(/\s/g, ''));
    expect(completed).not.toMatch(/^(.*:)?[ \r]*\n\s*\S/);
  });
  fc.assert(holds, { seed: 1, numRuns: 2_000 });
});
