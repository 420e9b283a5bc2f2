import { runCli } from "./cli/app.ts";

Deno.exit(await runCli(Deno.args));
