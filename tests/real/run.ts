// Installs what is missing, then runs the tests beside this file with no network and none of the user's settings.
// Arguments go to `deno test`: a file name, or `--filter WORDS`. `--install` only installs.
import { denoInIsolation } from "./isolation.ts";
import { InstallError, installMissing } from "./tools.ts";

try {
  await installMissing();
} catch (error) {
  if (!(error instanceof InstallError)) throw error;
  console.error(error.message);
  Deno.exit(69);
}

if (Deno.args[0] === "--install") Deno.exit(0);
Deno.exit(await denoInIsolation(["test", "-A", "--no-check", "--no-config", "--parallel", ...Deno.args]));
