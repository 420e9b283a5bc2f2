import assert from "node:assert/strict";
import { write } from "../../src/cli/terminal/write.ts";
import { plain } from "../../src/platform/result.ts";
import { forAll, textFrom } from "../support/unit.ts";

Deno.test("ordinary text is printed as it is, colours are dropped, and other control codes are shown", () => {
  assert.equal(plain("café\t한글 👩‍💻 C:\\a"), "café\t한글 👩‍💻 C:\\a");
  assert.equal(plain("\x1b[1;31mred\x1b[0m\r\nnext"), "red\n    next");
  assert.equal(plain("a\rb\x1b[2Ac\u202e"), "a\\u000db\\u001b[2Ac\\u202e");
});

Deno.test("no text can move the cursor, reorder a line, or start a line that passes for oah's own", async () => {
  const words = [
    "\x1b[",
    "\x1b]0;",
    "31m",
    "2K",
    "\x07",
    "\b",
    "\x7f",
    "\x9b",
    "\u202e",
    "\u2066",
    "OAH_READY: ",
  ];
  await forAll(400, textFrom(words), (text) => {
    const shown = plain(text);
    assert.doesNotMatch(shown.replace(/[\t\n]/g, ""), /[\p{Cc}\u202e\u2066]/u);
    assert.doesNotMatch(shown, /\n(?! {4})/);
  });
});

Deno.test("output is written whole to a slow reader, and dropped without an error for one that has gone", () => {
  const received = [];
  let calls = 0;
  const slow = (bytes) => {
    if (calls++ % 2) throw new Deno.errors.WouldBlock();
    if (received.length === 5) throw new Deno.errors.BrokenPipe();
    received.push(bytes[0]);
    return 1;
  };
  write({ writeSync: slow }, "café and more");
  assert.equal(new TextDecoder().decode(Uint8Array.from(received)), "café");
});
