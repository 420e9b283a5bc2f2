import { resolve } from "pathe";
import { recommend, type WorkToRate } from "../../app/recommend.ts";
import { refuse } from "../../platform/errors.ts";
import { requireText } from "../../platform/files.ts";
import { openSession } from "../../platform/repository.ts";
import { describeChoice, routeData } from "../../routing/route.ts";
import type { Handler } from "../terminal/result.ts";
import { taskName } from "../terminal/tasks.ts";

export const explain: Handler<WorkToRate & { requestFile?: string }> = async (terminal, flags, args) => {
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
  const { tier, floor, rerank, why } = judgement;
  return {
    data: { task, stage, engine, ...routeData(route ?? judgement) },
    lines: [
      `${task ? `${task}, ` : ""}${stage}: ${tier} (floor ${floor}, rerank=${rerank})`,
      ...why.map((line) => `  ${line}`),
      ...(route ? [`${engine}: ${describeChoice(route)}`, `  ${route.reason}`] : []),
    ],
    refusal: problem,
  };
};
