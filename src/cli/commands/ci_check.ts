import { checkForCi, type CiCheckOptions } from "../../land/ci_check/check.ts";
import { verdictResult } from "../../land/ci_check/result.ts";
import { openSession } from "../../platform/repository.ts";
import { shortSha } from "../../platform/text.ts";
import { tellActions } from "../terminal/actions.ts";
import type { Handler } from "../terminal/result.ts";

export const check: Handler<CiCheckOptions & { json?: boolean }> = async (terminal, flags) => {
  const verdict = await checkForCi(await openSession(terminal, { recording: false }), flags);
  tellActions(terminal.env, verdict, flags.json === true);
  const result = verdictResult(verdict);
  const { base, head } = verdict.subject;
  const message = `${shortSha(head)} meets the rules of ${shortSha(base)}.`;
  return result.refusal ? result : { ...result, success: { code: "OAH_CI_PASSED", message } };
};
