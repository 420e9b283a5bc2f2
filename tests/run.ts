// Runs the functional tests: those that slow.txt does not list, or with `--slow` those that it does.
// Other arguments go to `deno test`, as in `deno task test --filter WORDS`.
import { existsSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "..");
const LIST = "tests/slow.txt";
/** These have commands of their own. */
const APART = ["tests/real", "tests/soak"];

const slow = Deno.readTextFileSync(join(ROOT, LIST)).split("\n").filter((line) => /^[^#\s]/.test(line));
const missing = slow.filter((path) => !path.endsWith("_test.ts") || !existsSync(join(ROOT, path)));
if (missing.length > 0) {
  console.error(`${LIST} lists what is no test file: ${missing.join(", ")}`);
  Deno.exit(1);
}

const files = Deno.args.includes("--slow") ? slow : [`--ignore=${[...APART, ...slow].join(",")}`, "tests"];
const args = [
  "test",
  "-A",
  "--no-check",
  "--parallel",
  ...files,
  ...Deno.args.filter((arg) => arg !== "--slow"),
];
Deno.exit((await new Deno.Command(Deno.execPath(), { args, cwd: ROOT }).spawn().status).code);
