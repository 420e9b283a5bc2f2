// A small project with a suite that prints TAP, and tasks on it whose reviewer approves anything.
import { APPROVES, makeWorld, PLAN, plans, writes } from "../support/world.ts";

export const totalOf = (each) =>
  `exports.total = (items) => items.reduce((sum, item) => sum + ${each}, 0);\n`;
export const RIGHT = totalOf("item.price * item.qty");

export const testsOf = (...tests) =>
  'const test = require("node:test"), assert = require("node:assert"), { total } = require("../src/price.js");\n' +
  tests.map(([name, body, more = ""]) => `test(${JSON.stringify(name)}, ${more}() => { ${body} });\n`).join(
    "",
  );
export const SUMS = ["sums", "assert.equal(total([{ price: 2, qty: 1 }, { price: 3, qty: 1 }]), 5);"];
export const COUNTS = ["counts", "assert.equal(total([{ price: 2, qty: 3 }]), 6);"];
/** Each file is run by Node itself, which is quicker than its runner and prints the same. */
export const SUITE =
  'failed=0; for file in test/*.js; do node --test-reporter=tap "$file" || failed=1; done; exit $failed';

export const writesAll = (files) =>
  Object.entries(files).map(([path, text]) => writes(path, text)).join("\n");

export const planOf = (check, more = {}, plan = {}) =>
  plans({ scope: ["repo"], gates: [{ ...PLAN.gates[0], check, expect: null, ...more }], ...plan });

export function shop({ files = {}, standing = SUITE, config } = {}) {
  return makeWorld({
    files: { "src/price.js": totalOf("item.price"), "test/price.js": testsOf(SUMS), ...files },
    standing,
    config,
  });
}

/** `build` is shell text, or the files to write. Each of `corrections` is played too. */
export const scripted = (world, plan, build, { corrections = [], reviews = 1 } = {}) =>
  world.script({
    plan: [plan],
    initial: [typeof build === "string" ? build : writesAll(build)],
    correction: corrections,
    review: Array(reviews).fill(APPROVES),
  });

export const shownIn = ({ json }) => json.proof.conditions.map(({ shown }) => shown).join();
