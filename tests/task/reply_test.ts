import * as fc from "fast-check";
import assert from "node:assert/strict";
import { endOf, shortened } from "../../src/platform/section.ts";
import { parsePacket, withRequest } from "../../src/task/packet.ts";
import { renderPacket } from "../../src/task/plan.ts";
import { keptOf, readReply } from "../../src/task/reply.ts";
import { PLAN } from "../support/world.ts";

Deno.test("a reply's marks are read as models write them", () => {
  const cases = [
    ["Done.\nNote: migrate\nfirst.\n\nMore.", null, ["migrate\nfirst."], "Done.\n\nMore."],
    ["- **Note:** a\n- **Note**: b\n- c", null, ["a", "b"], "- c"],
    ["Note: first:\n1. a\n2. b", null, ["first:\n1. a\n2. b"], ""],
    ["Note:\n\n- a\n- b\n\nDone.", null, ["- a\n- b"], "Done."],
    ["## Blocked: no key.\r\n\r\nSee .env.\r\nNote: x", "no key.\n\nSee .env.", ["x"], ""],
    ["Blocked: none\nAll is well.\nNote: N/A", null, [], "All is well."],
    [
      "```\nBlocked: by CORS\n```\nnote: unused import",
      null,
      [],
      "```\nBlocked: by CORS\n```\nnote: unused import",
    ],
    ["Done.\nDecision: English, because so", null, [], "Done."],
  ];
  for (const [reply, blocked, notes, account] of cases) {
    assert.deepEqual(readReply(reply), { blocked, notes, account, subject: null });
  }
  const reply = "Done.\n\n**Subject:** `fix: greet the world`\nNo name gave a blank.\n\nBye.";
  assert.equal(readReply(reply).subject, "fix: greet the world\nNo name gave a blank.");
});

Deno.test("a long reply keeps its marks, and no text is cut in a word", () => {
  const filler = "alpha beta gamma ".repeat(600);
  assert.deepEqual(readReply(keptOf(`Note: migrate first\n\n${filler}`)).notes, ["migrate first"]);
  assert.match(readReply(keptOf(`Blocked: no key. ${filler}`)).blocked, /^no key\. alpha/);
  const words = fc.array(fc.stringMatching(/^[a-z가-힣]{1,12}$/), { minLength: 1, maxLength: 80 });
  fc.assert(
    fc.property(words, fc.integer({ min: 30, max: 200 }), (all, max) => {
      for (const cut of [shortened(all.join(" "), max), endOf(all.join(" "), max)]) {
        assert.ok(
          cut.length <= max && cut.replace("…", "").split(" ").every((word) => all.includes(word)),
          cut,
        );
      }
    }),
    { seed: 21 },
  );
});

Deno.test("a packet gives back any words, and they change nothing else in it", async () => {
  const bare = renderPacket("t", { ...PLAN, questions: [] });
  const { digest, scope, title } = await parsePacket(bare, "t");
  const line = fc.constantFrom(
    "a b",
    "# T",
    "## Scope",
    "- lib",
    "> q",
    "",
    "Then:",
    "<!-- OAH_INTENT:END -->",
    "(fill in",
    "  x",
  );
  const words = fc.array(line, { maxLength: 6 }).map((lines) => ["w", ...lines, "z"].join("\n"));
  await fc.assert(
    fc.asyncProperty(fc.array(words, { minLength: 1, maxLength: 3 }), async (said) => {
      const text = withRequest(withRequest(bare, ["earlier"]), said);
      const packet = await parsePacket(text, "t");
      assert.deepEqual([packet.said, packet.digest, packet.scope, packet.title], [
        said,
        digest,
        scope,
        title,
      ]);
      assert.equal(text, withRequest(bare, said));
    }),
    { seed: 21 },
  );
});
