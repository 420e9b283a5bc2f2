import { oneOf } from "../../platform/flags.ts";
import { AXES } from "../../task/axes.ts";

const tiers = (brief: string) => oneOf(["low", "medium", "high", "max"], brief);

export const tier = tiers("The call's tier; never below its floor");
export const floor = tiers("The lowest tier for any of the task's calls");
export const axes = {
  kind: oneOf([...AXES.kind], "The kind of work"),
  intensity: oneOf([...AXES.intensity], "How much there is to do"),
  reasoning: oneOf([...AXES.reasoning], "How much there is to work out"),
  risk: oneOf([...AXES.risk], "What a mistake would cost; this can only raise the risk of its paths"),
};
