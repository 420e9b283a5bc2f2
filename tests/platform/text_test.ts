import assert from "node:assert/strict";
import * as fc from "fast-check";
import { shellWord } from "../../src/platform/shell_words.ts";
import { describeSpend, fill } from "../../src/platform/text.ts";
import { scratch, textFrom } from "../support/unit.ts";

Deno.test("sh reads any shellWord back as exactly that one word", async () => {
  using folder = scratch();
  // So that an unquoted pattern has something to match.
  Deno.writeTextFileSync(`${folder.path}/a`, "");
  const word = textFrom([..."'\"\\$`*?[]~#!&;|<>(){}=,%-", "$PWD", "$(pwd)"], 5);
  const words = [...await fc.sample(word, { seed: 7, numRuns: 400 })].map((each) =>
    each.toWellFormed().replaceAll("\0", "")
  );
  const { stdout } = new Deno.Command("/bin/sh", {
    args: ["-c", `printf '%s\\0' start ${words.map(shellWord).join(" ")}`],
    cwd: folder.path,
    clearEnv: true,
  }).outputSync();
  assert.deepEqual(new TextDecoder().decode(stdout).split("\0"), ["start", ...words, ""]);
  assert.equal(shellWord("refs/heads/fix-1.2"), "refs/heads/fix-1.2");
});

Deno.test("a template's values are never read as a template", () => {
  assert.equal(fill("{{a}} {{b}}", { a: "{{b}} $& $1", b: "" }), "{{b}} $& $1 ");
  assert.throws(() => fill("{{c}}", {}), /no value for c/);
});

Deno.test("an unknown cost is never shown as zero", () => {
  assert.equal(describeSpend({ calls: 2, usd: 0, unpriced: 2 }), "cost unknown");
  assert.equal(describeSpend({ calls: 2, usd: 1.5, unpriced: 1 }), "$1.50 + 1 call of unknown cost");
  assert.equal(describeSpend({ calls: 1, usd: 0.004, unpriced: 0 }), "$0.004");
});
