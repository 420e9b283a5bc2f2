import { resolve } from "pathe";
import { noteFiring } from "../../engines/firings.ts";
import { checkPush } from "../../guard/pre_push.ts";
import { answerEvent, causeOf, letThrough } from "../../hooks/answer.ts";
import { refuse } from "../../platform/errors.ts";
import { openSession, type Session } from "../../platform/repository.ts";
import type { Result } from "../../platform/result.ts";
import { capped } from "../../platform/text.ts";
import { newBrokenLinks } from "../../wiki/survey.ts";
import { readInput } from "../terminal/hook_input.ts";
import type { Handler, Terminal } from "../terminal/result.ts";

/** A commit of some paths only, or with `-a`, has an index of its own. */
async function checkCommit(terminal: Terminal): Promise<Result> {
  const { cwd, env } = terminal;
  let session: Session | undefined;
  try {
    session = await openSession(terminal);
    noteFiring(session, "git", "pre-commit");
    const index = env.GIT_INDEX_FILE ? { GIT_INDEX_FILE: resolve(cwd, env.GIT_INDEX_FILE) } : undefined;
    const { lines, blocks } = await newBrokenLinks(session.git, index);
    const details = capped(lines);
    return blocks
      ? { refusal: { code: "OAH_COMMIT_LINKS", message: "This commit breaks links in the wiki.", details } }
      : { lines: details.map((line) => `oah: ${line}`) };
  } catch (error) {
    const cause = causeOf(error, env);
    if (session) noteFiring(session, "git", "pre-commit", cause);
    return { lines: [letThrough(cause)] };
  }
}

/** The engines' own form of this command never gets here: see `main.ts`. */
export const hook: Handler<object> = async (terminal, _flags, [name]) => {
  if (name === "pre-commit") return await checkCommit(terminal);
  if (Deno.stdin.isTerminal() || (name !== undefined && name !== "worker" && name !== "pre-push")) {
    refuse(
      "OAH_USAGE",
      "oah hook reads an engine's event on standard input; oah hook pre-push reads git's.",
      {
        next: "oah hooks install",
      },
    );
  }
  if (name !== "pre-push") return { data: await answerEvent(readInput, terminal, name === "worker") };
  const session = await openSession(terminal);
  noteFiring(session, "git", name);
  const { text, excess } = readInput();
  if (excess) throw excess;
  await checkPush(session, text);
  return {};
};
