import { buildRouteMap } from "@stricli/core";
import { agentRoutes } from "./routes/agents.ts";
import { designRoutes } from "./routes/design.ts";
import { editingRoutes } from "./routes/editing.ts";
import { evidenceRoutes } from "./routes/evidence.ts";
import { factoryRoutes } from "./routes/factory.ts";
import { hookRoutes } from "./routes/hooks.ts";
import { impactRoutes } from "./routes/impact.ts";
import { learningRoutes } from "./routes/learning.ts";
import { modelRoutes } from "./routes/models.ts";
import { policyRoutes } from "./routes/policy.ts";
import { pullRoutes } from "./routes/pull.ts";
import { runningRoutes } from "./routes/running.ts";
import { setupRoutes } from "./routes/setup.ts";
import { shellRoutes } from "./routes/shell.ts";
import { stepRoutes } from "./routes/steps.ts";
import { wikiRoutes } from "./routes/wiki.ts";

// Only help text lives in routes/. Each command's code is loaded when it runs, which keeps start-up short.

export const routes = buildRouteMap({
  docs: {
    brief: "Ask, then confirm",
    fullDescription:
      "One AI engine builds, oah proves the result with checks that it runs itself, a second engine reviews,\n" +
      'and exactly that commit lands when you say yes.\n\n  oah run "add a login page"\n  oah land',
  },
  routes: {
    ...runningRoutes,
    ...designRoutes,
    ...pullRoutes,
    ...policyRoutes,
    ...evidenceRoutes,
    ...factoryRoutes,
    ...setupRoutes,
    ...shellRoutes,
    ...impactRoutes,
    ...wikiRoutes,
    ...learningRoutes,
    ...modelRoutes,
    ...agentRoutes,
    ...hookRoutes,
    ...editingRoutes,
    ...stepRoutes,
  },
});
