// Playwright from npm, at the example's version. The browser is the system's, since Playwright's own is a download.
import { join } from "node:path";
import { folderOf, fromNpm, InstallError, once, onPath } from "./tools.ts";

export const EXAMPLE = join(import.meta.dirname, "../../examples/browser-evidence/project");
const VERSION =
  JSON.parse(Deno.readTextFileSync(join(EXAMPLE, "package.json"))).devDependencies["@playwright/test"];

export const PLAYWRIGHT_MODULES = join(folderOf("playwright", VERSION), "node_modules");
export const findChromium = () => ["chromium", "google-chrome", "chromium-browser"].map(onPath).find(Boolean);

export async function install() {
  if (!findChromium()) throw new InstallError("These tests need Chromium on PATH: apt-get install chromium");
  await once("playwright", VERSION, fromNpm("@playwright/test", VERSION));
}
