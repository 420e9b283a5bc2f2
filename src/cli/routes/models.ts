import { buildRouteMap } from "@stricli/core";
import { many, oneOf, text, toggle } from "../../platform/flags.ts";
import { axes, TASK, task, tier } from "./flags.ts";
import { command } from "./spec.ts";

const models = () => import("../commands/models.ts");

export const modelRoutes = {
  recommend: command({
    brief: "Say how hard some work is, which model it gets, and why",
    about: "It judges a task, or the work that --request, --scope or the axes describe.",
    args: TASK,
    flags: {
      task,
      stage: oneOf(
        ["plan", "initial", "review", "correction"],
        "Default: initial; for a request alone, plan",
      ),
      engine: text("name", "Default: the stage's own"),
      request: text("text", "What is wanted, to judge its design"),
      requestFile: text("path", "The same, from a file"),
      scope: many("path", "A folder or file that would change"),
      ...axes,
      tier,
    },
    load: async () => (await import("../commands/recommend.ts")).explain,
  }),
  models: buildRouteMap({
    docs: { brief: "Show the model for each tier, and how each has done here" },
    defaultCommand: "show",
    routes: {
      show: command({
        brief: "Show the model for each tier, with its reason; plain `oah models` does the same",
        flags: { refresh: toggle("List the models and fetch the scores again") },
        load: async () => (await models()).show,
      }),
      import: command({
        brief: "Take scores from files of Epoch AI or Artificial Analysis",
        args: { "file...": "A downloaded file, or - for standard input" },
        flags: {},
        load: async () => (await models()).importScores,
      }),
      report: command({
        brief: "Count how models were chosen here, and how each did",
        flags: {},
        load: async () => (await import("../commands/models_report.ts")).report,
      }),
      export: command({
        brief: "Print one JSON line for each call, with no prompts, paths or task names",
        flags: {},
        load: async () => (await import("../commands/models_report.ts")).exportCalls,
      }),
    },
  }),
};
