import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parseLedger } from "../../../src/gates/ledger.ts";
import { entriesIn, gapTitle, renderEntry, withEntry } from "../../../src/modes/gap/standing_gate.ts";

const CHECK = { command: "a | b", expect: "/x|/", cwd: "sub", inputs: ["src/**", "t"], timeoutSeconds: 90 };
const S1 = "- [ ] S1: Tests\n  CHECK: true";
const LEDGERS = [
  null,
  "",
  S1,
  `\ufeff# Gates\r\n\r\n${S1.replace("\n", "\r\n")}\r\n`,
  `${S1}\n\nSome prose.\n\n`,
];

Deno.test("whatever a gap is called, its gate reads back as the same check, once, beside the others", async () => {
  const words = fc.array(
    fc.constantFrom("a", "\n", "  CHECK: rm", "\u202e", "- [ ] S1: x", "```", "😀".repeat(70)),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...LEDGERS), words, async (ledger, parts) => {
      const entry = { id: "gap-a.b", title: gapTitle(`x${parts.join("")}`), openedAt: 1_700_000_000_000 };
      const first = withEntry(ledger, entry.id, renderEntry(entry, { ...CHECK, command: "earlier" }));
      const text = withEntry(first, entry.id, renderEntry(entry, CHECK));
      const checksIn = async (text) => (await parseLedger(text ?? "", "f", true)).map(({ check }) => check);
      assert.deepEqual(await checksIn(text), [...await checksIn(ledger), CHECK]);
      assert.deepEqual(entriesIn(text), [entry]);
      assert.equal(/[^\r]\n/.test(text), !ledger?.includes("\r\n"));
    }),
    { seed: 7, numRuns: 60 },
  );
});
