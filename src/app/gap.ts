import { parseLedger, renderLedger } from "../gates/ledger.ts";
import { gapTitle } from "../modes/gap/standing_gate.ts";
import { refuse } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import type { Task } from "../task/task.ts";
import { openRun, type RunRequest } from "./open.ts";

const MAX_TEXT = 20_000;
const NEXT = { next: 'oah gap add "what went wrong" --check "COMMAND"' };

export interface GapRequest extends RunRequest {
  check?: string;
  expect?: string;
}

/** Records a regression, as a task that must show it. */
export async function openGap(session: Session, { check, expect = "", ...wish }: GapRequest): Promise<Task> {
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
  const wanted = check ? { check: check.trim(), expect: expect.trim() } : null;
  return await openRun(session, { ...wish, mode: [{ type: "gap-opened", text, wanted }] });
}
