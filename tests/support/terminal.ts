// Runs oah on a pseudo-terminal, through the `script` program that Linux and macOS both ship.
//
//   await using screen = openTerminal(world, ["land"]);
//   await screen.sees(/Land \w+ on/);
//   await screen.type("y");            // a confirm needs no Enter; a select takes DOWN and ENTER
//   assert.equal(await screen.exit(), 0, screen.text);
import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import { OAH } from "./world.ts";

export const [ENTER, DOWN, ESCAPE, CTRL_C, CTRL_U] = ["\r", "\x1b[B", "\x1b", "\x03", "\x15"];
const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** `place` needs `env` and `repo`, as a World has. */
export function openTerminal(place, args, { cwd = place.repo, env = {} } = {}) {
  const line = `/bin/stty cols 200 rows 50; exec ${[OAH, ...args].map(quote).join(" ")}`;
  const child = new Deno.Command("/usr/bin/script", {
    args: Deno.build.os === "darwin"
      ? ["-q", "/dev/null", "/bin/sh", "-c", line]
      : ["-qec", line, "/dev/null"],
    ...{ cwd, clearEnv: true, env: { ...place.env, TERM: "xterm", SHELL: "/bin/sh", ...env } },
    ...{ stdin: "piped", stdout: "piped", stderr: "null" },
  }).spawn();
  const keyboard = child.stdin.getWriter();
  let [raw, seen, ended] = ["", 0, false];
  const finished = (async () => {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) raw += text;
    const { code } = await child.status;
    ended = true;
    await keyboard.close().catch(() => {});
    return code;
  })();
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  return {
    get text() {
      return stripVTControlCharacters(raw).replace(/\r+\n?/g, "\n");
    },
    /** Waits for new output that matches. */
    async sees(pattern, ms = 60_000) {
      for (const deadline = Date.now() + ms;; await pause(20)) {
        const wasOver = ended || Date.now() > deadline;
        const match = pattern.exec(this.text.slice(seen));
        if (match) return void (seen += match.index + match[0].length);
        assert.ok(!wasOver, `never saw ${pattern} in:\n${this.text}`);
      }
    },
    async type(...keys) {
      for (const key of keys) {
        await pause(40);
        await keyboard.write(new TextEncoder().encode(key));
      }
    },
    exit: () => finished,
    async [Symbol.asyncDispose]() {
      if (!ended) child.kill("SIGTERM");
      await finished;
    },
  };
}
