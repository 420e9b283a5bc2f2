import assert from "node:assert/strict";
import { firstFailure } from "../../src/gates/results/gist.ts";

Deno.test("of ESLint's output the errors are shown with their files, and not the warnings or the count", () => {
  const output = [
    "/p/lib/a.js",
    "   3:1  warning  Too long  max-len",
    "",
    "/p/test/b.js",
    "  12:9   warning  Unused                        no-unused-vars",
    "  389:48  error    Strings must use singlequote  quotes",
    "",
    "✖ 3 problems (1 error, 2 warnings)",
    "next tool ok",
  ].join("\n");
  assert.deepEqual(firstFailure(output), ["/p/test/b.js:389:48 error Strings must use singlequote quotes"]);
});
