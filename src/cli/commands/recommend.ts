import { resolve } from "pathe";
import { refuse } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import { openSession } from "../../platform/repository.ts";
import { describeChoice } from "../../routing/route.ts";
import { type Question, recommend } from "../../workflow/recommend.ts";
import type { Handler } from "../result.ts";
import { taskName } from "../tasks.ts";

export const explain: Handler<Question & { requestFile?: string }> = async (terminal, flags, args) => {
  if (flags.request !== undefined && flags.requestFile !== undefined) {
    refuse("OAH_USAGE", "Give --request or --request-file, not both.", { next: "oah recommend --help" });
  }
  const request = flags.requestFile === undefined
    ? flags.request
    : requireText(resolve(terminal.cwd, flags.requestFile));
  const question = { ...flags, request, task: taskName(flags, args) };
  const { task, stage, engine, judgement, route, problem } = await recommend(
    await openSession(terminal),
    question,
  );
  const { tierFrom, raisedBy, ...judged } = judgement;
  const { model = null, effort = null, modelFrom = null, reason = null, profile = null } = route ?? {};
  return {
    data: {
      ...{ task, stage, engine, ...judged, tier_from: tierFrom, raised_by: raisedBy },
      ...{ profile, model, effort, model_from: modelFrom, reason },
    },
    lines: [
      `${task ? `${task}, ` : ""}${stage}: ${judged.tier} (floor ${judged.floor}, rerank=${judged.rerank})`,
      ...judged.why.map((line) => `  ${line}`),
      ...(route ? [`${engine}: ${describeChoice(route)}`, `  ${route.reason}`] : []),
    ],
    refusal: problem,
  };
};
