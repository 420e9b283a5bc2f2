import { join } from "node:path";
import { HOOK_EVENTS } from "../../src/engines/hooks.ts";
import { denoInIsolation } from "../real/isolation.ts";
import { installMissing } from "../real/tools.ts";

export const BENCHES = {
  tour: async () => {
    await installMissing();
    const seed = Deno.env.get("SEED") ?? String(1 + Math.floor(Math.random() * 999_999));
    const sizes = Deno.env.get("SIZES")?.split(",") ?? ["small", "large"];
    const order = JSON.stringify({ seed, sizes, hookEvents: HOOK_EVENTS });
    const main = join(import.meta.dirname, "tour/main.ts");
    if (await denoInIsolation(["run", "-A", "--no-check", "--no-config", main, order])) Deno.exitCode = 1;
  },
};
