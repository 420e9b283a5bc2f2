import { join } from "node:path";
import { put } from "../support/world.ts";

/** Takes Claude Code's API key away, and gives it a dummy login to a plan. */
export function signIn(world, subscriptionType = "pro") {
  delete world.env.ANTHROPIC_API_KEY;
  const claudeAiOauth = {
    ...{ accessToken: "dummy", refreshToken: "dummy", expiresAt: Date.now() + 86_400_000 },
    ...{ scopes: ["user:inference", "user:profile"], subscriptionType },
  };
  put(join(world.env.HOME, ".claude/.credentials.json"), JSON.stringify({ claudeAiOauth }));
  return world;
}
