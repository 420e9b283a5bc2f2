import { parseLedger, renderLedger } from "../gates/ledger.ts";
import type { ModeStart } from "../loop/mode.ts";
import { gapTitle } from "../modes/gap/standing_gate.ts";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { isPrivateProject } from "../platform/git.ts";
import { STANDING_FILE } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import type { Result } from "../platform/result.ts";
import { drive, type DriveOptions } from "./drive.ts";
import { openRun, type RunRequest } from "./open.ts";
import type { User } from "./user.ts";

const MAX_TEXT = 20_000;
const NEXT = { next: oah`gap add "what went wrong" --check "COMMAND"` };

export interface GapRequest extends RunRequest {
  check?: string;
  expect?: string;
}

/** Records a regression, and runs a task that must show it. */
export async function addGap(
  user: User,
  session: Session,
  { check, expect = "", ...wish }: GapRequest & DriveOptions,
): Promise<Result> {
  const text = wish.request.trim();
  if (text.length + (check ?? "").length + expect.length > MAX_TEXT || !gapTitle(text)) {
    refuse("OAH_USAGE", `Say what went wrong, in up to ${MAX_TEXT} characters with the check.`, NEXT);
  }
  if (check === undefined ? expect : !check.trim() || /[\r\n]/.test(check.trim() + expect.trim())) {
    refuse("OAH_USAGE", "--check takes a command on one line, and --expect needs it.", NEXT);
  }
  if (check) {
    await parseLedger(renderLedger("", "G", [{ title: "-", check, expect, covers: [] }]), "--check", false);
  }
  if (await isPrivateProject(session.git)) {
    refuse(
      "OAH_USAGE",
      `A gap commits its gate to ${STANDING_FILE}, and here nothing of oah's is committed.`,
      {
        next: oah`run ${text}`.noting("and then oah gates keep, to keep its test"),
      },
    );
  }
  const wanted = check ? { check: check.trim(), expect: expect.trim() } : null;
  const start: ModeStart = {
    events: [{ type: "gap-opened", text, wanted }],
    commands: Object.values(wanted ?? {}),
  };
  const task = await openRun(session, { ...wish, modes: [start] });
  session.report({
    kind: "did",
    ok: true,
    text: `gap recorded; task ${task.name} in ${task.state.worktree}`,
  });
  return await drive(user, task, wish);
}
