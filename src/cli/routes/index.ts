import { buildRouteMap } from "@stricli/core";
import { adoptRoutes } from "./adopt.ts";
import { agentRoutes } from "./agents.ts";
import { editingRoutes } from "./editing.ts";
import { evidenceRoutes } from "./evidence.ts";
import { factoryRoutes } from "./factory.ts";
import { hookRoutes } from "./hooks.ts";
import { impactRoutes } from "./impact.ts";
import { learningRoutes } from "./learning.ts";
import { modelRoutes } from "./models.ts";
import { policyRoutes } from "./policy.ts";
import { designRoutes, pullRoutes, runningRoutes } from "./running.ts";
import { setupRoutes, shellRoutes } from "./setup.ts";
import { stepRoutes } from "./steps.ts";
import { wikiRoutes } from "./wiki.ts";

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
    ...adoptRoutes,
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
