import assert from "node:assert/strict";
import { Pastes } from "../../src/cli/terminal/pastes.ts";

Deno.test("typed keys reach the prompt as they are, and pasted line breaks do not end the answer", () => {
  const pastes = new Pastes();
  for (const keys of ["a", "\r", "한글\r", "\x1b", "\x1b[D", "\x03", "\x15yes\r"]) {
    assert.equal(pastes.fold(keys), keys);
  }
  assert.equal(
    ["\x1b[200~one\r", "two\t3\r\n\x1b[201~\r"].map((keys) => pastes.fold(keys)).join(""),
    "one two 3 \r",
  );
  assert.equal(pastes.fold("one\rtwo\r"), "one two\r");
});

Deno.test("a long paste stands in the prompt as a label, and in the answer whole", () => {
  const pastes = new Pastes();
  const shown = pastes.fold(`see \x1b[200~${"긴 $& 줄\n".repeat(100)}\x1b[201~`);
  assert.equal(shown, "see [paste 1: 700 characters]");
  assert.equal(pastes.unfold(`${shown}.`), `see ${"긴 $& 줄 ".repeat(100)}.`);
});
