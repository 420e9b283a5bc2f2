// The real pwsh reads the commands that oah prints on Windows, and starts a program with them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { shellOf } from "../../src/platform/shell_words.ts";
import { put, World } from "../support/world.ts";
import { tool } from "./install_tools.ts";
import { QUIET, start } from "./releases.ts";

const { commandLine, inTurn } = shellOf("windows");

Deno.test("PowerShell reads each word back as it was, and stops at a command that fails", async () => {
  await using world = new World();
  const program = put(join(world.root, "it's here", "say"), `#!/bin/sh\nprintf '%s\\0' "$@"\n`, 0o755);
  const pieces = [..."'\"\\$`#!&;|<>(){}=,%-@.:/+ \u2018\u2019\u201c\u201d\n\r\t1a가", "$HOME", ""];
  const words = [
    ...[
      "C:/Users/Ada Lovelace/x",
      "C:\\a b\\",
      "-a.b",
      "-a:b",
      "--a=b,c",
      "a,b",
      "1kb",
      "0x10",
      "007",
      "1e3",
      "1.10",
    ],
    ...pieces.flatMap((first) => pieces.map((second) => first + second)),
  ];
  const lines = [
    commandLine([program, ...words]),
    inTurn(commandLine([program, "first"]), "/bin/sh -c 'exit 1'", commandLine([program, "never"])),
  ];
  assert.doesNotMatch(lines.join(""), /\p{Cc}/u);
  const script = put(join(world.root, "say.ps1"), `\ufeff${lines.join("\n")}`);
  const { all } = await start(world, [tool("pwsh"), "-NoProfile", "-File", script], { env: QUIET });
  assert.deepEqual(all.split("\0"), [...words, "first", ""]);
});
