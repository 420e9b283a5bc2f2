import assert from "node:assert/strict";
import { join } from "node:path";
import { until } from "../support/world.ts";
import { tool } from "./install_tools.ts";

/** A tmux server of the world's own, with a shell in the project. */
export function openTmux(world) {
  const tmux = (words) => world.sh(`'${tool("tmux")}' -u -S '${join(world.root, "tmux")}' ${words}`);
  tmux("-f /dev/null new-session -d -x 100 -y 200 /bin/sh");
  const screen = () => tmux("capture-pane -p -J");
  return {
    screen,
    sees: (pattern) =>
      until(() => pattern.test(screen()), `${pattern}`).catch(() => assert.match(screen(), pattern)),
    type: (text) => tmux(`send-keys '${text}' Enter`),
    press: (keys) => tmux(`send-keys ${keys}`),
    paste: (text) => tmux(`set-buffer '${text}' \\; paste-buffer -p`),
    /** Presses `key` at each question until the command ends, and returns the questions. */
    async answerAll(key) {
      const asked = [];
      for (;;) {
        const [found, question] = await until(
          () => [...screen().matchAll(/^exit \d+$|^◆ +(.*)/gm)].find((match) => !asked.includes(match[1])),
          "a question",
        );
        if (!question) return { asked, exit: found };
        asked.push(question);
        tmux(`send-keys ${key}`);
      }
    },
    [Symbol.dispose]: () => tmux("kill-server"),
  };
}
