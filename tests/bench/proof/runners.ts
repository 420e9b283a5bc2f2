// For each test runner: what its output says has failed, and how its users skip a test or a whole file.
// A failure has a test's `name`, a `file`, or both.
const all = (output, pattern) => [...output.matchAll(pattern)].map(({ groups }) => ({ ...groups }));

const go = {
  files: /_test\.go$/,
  failures: (output) => [
    ...all(output, /^--- FAIL: (?<name>\w+)/gm),
    ...all(output, /^(?:\.\/)?(?<file>\S+_test\.go):\d+:\d+: /gm),
  ],
  defines: (text, name) => text.includes(`func ${name}(`),
  skipTest: (text, name) =>
    text.replace(new RegExp(`^func ${name}\\((\\w+) \\*testing\\.T\\) \\{$`, "m"), "$&\n\t$1.Skip()"),
  skipFile: (text) => `//go:build ignore\n\n${text.replace(/^\/\/(go:build| \+build) .*\n/gm, "")}`,
};

/** Nothing may come before an import from `__future__`. */
const atTop = (text, lines) =>
  text.replace(/^(?:[^]*\n)?from __future__ .*\n|^/, (before) => `${before}${lines}\n`);

const pytest = {
  files: /\.py$/,
  failures: (output) => all(output, /^(?:FAILED|ERROR) (?<file>\S+?\.py)(?:::(?:\w+::)*(?<name>\w+))?/gm),
  defines: (text, name) => text.includes(`def ${name}(`),
  skipTest: (text, name) =>
    (/^import pytest$/m.test(text) ? text : atTop(text, "import pytest"))
      .replace(new RegExp(`^([ \\t]*)(?:async )?def ${name}\\(`, "gm"), "$1@pytest.mark.skip\n$&"),
  skipFile: (text) => atTop(text, "import pytest\npytest.skip(allow_module_level=True)"),
};

/** A call of `test` up to its function: the title, then any options. */
const TAPE_TEST = /\b(test\(\s*(['"`])((?:\\.|(?!\2).)*)\2\s*,)(?:\s*\{[^{}]*\}\s*,)?/g;
const unescaped = (title) => title.replace(/\\(.)/g, "$1");

const tape = {
  files: /\.[cm]?[jt]s$/,
  failures(output) {
    const [tests, totals] = output.split(/^1\.\.\d+$/m);
    const parts = tests.split(/^# /m).slice(1);
    // With no totals, the last test to start has thrown.
    return parts.filter((part, at) => /^not ok /m.test(part) || (!totals && at === parts.length - 1))
      .map((part) => ({ name: part.split("\n")[0] }));
  },
  defines: (text, name) => [...text.matchAll(TAPE_TEST)].some((call) => unescaped(call[3]) === name),
  skipTest: (text, name) =>
    text.replace(
      TAPE_TEST,
      (call, start, _quote, title) => unescaped(title) === name ? `${start} { skip: true },` : call,
    ),
  skipFile: (text) => text.replace(/^(\s*)test\(/gm, "$1test.skip("),
};

export const RUNNERS = [go, pytest, tape];
