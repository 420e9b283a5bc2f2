// For tests that import src/ and call one rule at a time.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import "../../src/modes/index.ts";
import { CODES } from "../../src/platform/codes.ts";
import { OahError } from "../../src/platform/errors.ts";

/** Checks a property on seeded cases. The last argument is the test, and fails by throwing. */
export function forAll(runs, ...parts) {
  const test = parts.pop();
  const property = fc.asyncProperty(...parts, async (...values) => void await test(...values));
  return fc.assert(property, { seed: 20_260_101, numRuns: runs, includeErrorInReport: true });
}

/** The refusal that `act` throws, or null. Anything else that it throws fails the test. */
export async function refusalOf(act) {
  try {
    await act();
    return null;
  } catch (error) {
    if (!(error instanceof OahError)) throw error;
    assert.ok(error.refusal.code in CODES, error.refusal.code);
    return error.refusal;
  }
}

export async function refuses(act, code, message = /./, what = "") {
  const refusal = await refusalOf(act);
  assert.equal(refusal?.code, code, `${what}: ${refusal?.message ?? "it was not refused"}`);
  assert.match(refusal.message, message, `${what}: ${refusal.message} does not match ${message}`);
  return refusal;
}

/** The number of the first line that holds `part`, from 1. */
export function lineWith(text, part) {
  const index = text.split(/\r\n|\r|\n/).findIndex((line) => line.includes(part));
  assert.ok(index >= 0, `no line holds ${part}`);
  return index + 1;
}

/** What editors do to a file without its author meaning anything by it. */
export const AS_SAVED = {
  "CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "trailing blanks": (text) => text.replaceAll("\n", " \t\n"),
  "no final line end": (text) => text.trimEnd(),
  "empty lines around": (text) => `\n\n${text}\n\n`,
  "tabs": (text) => text.replace(/^ +/gm, "\t"),
};

const AWKWARD = [
  "\n",
  "\r",
  "\r\n",
  " ",
  "\t",
  "\0",
  "\x1b",
  "\x85",
  "\xa0",
  "\u2028",
  "\ufeff",
  "\ud800",
  "é",
  "a",
];

/** Text made of a format's own words and of awkward characters, which reaches far more code than noise does. */
export const textFrom = (words, maxLength = 12) =>
  fc.array(fc.oneof(fc.constantFrom(...words), fc.constantFrom(...AWKWARD)), { maxLength, size: "max" })
    .map((parts) => parts.join(""));

/** `text` with a few stretches cut out or replaced. */
export const damaged = (text, words) =>
  fc.array(fc.tuple(fc.nat(text.length), fc.nat(20), textFrom(words, 3)), { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((now, [at, cut, add]) => now.slice(0, at) + add + now.slice(at + cut), text)
    );

export function scratch() {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "oah-test-" }));
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** What opens a task `t` that has no repository. */
export const originOf = (changes = {}) => ({
  ...{ name: "t", request: null, own: false, checkout: "", worktree: "", branch: null, base: "", start: "" },
  ...{ target: { remote: null, branch: "main" }, settings: null, kept: {}, content: "", remarks: [] },
  rules: { config: null, gates: null, policy: null, fromCheckout: false },
  ...changes,
});
