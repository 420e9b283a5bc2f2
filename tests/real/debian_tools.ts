// Debian 12's gh, unpacked and not installed. apt keeps its lists in that folder too, so the system's are not needed.
import { join } from "node:path";
import { exists } from "../support/world.ts";
import { folderOf, once, onPath, run } from "./tools.ts";

export const DEBIAN_GH = "2.23.0";
const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
const SOURCE = `deb [signed-by=${KEYRING}] http://deb.debian.org/debian bookworm main\n`;

const program = join(folderOf("debian-gh", DEBIAN_GH), "usr/bin/gh");

/** Null on a machine that cannot fetch it. */
export const findDebianGh = () => exists(program) ? program : null;

export async function install() {
  if (!onPath("apt-get") || !onPath("dpkg") || !exists(KEYRING)) {
    return console.error(
      "Debian's gh needs apt-get, dpkg and Debian's keyring, so its tests will be ignored.",
    );
  }
  await once("debian-gh", DEBIAN_GH, async (folder) => {
    const apt = join(folder, "apt");
    for (const each of ["lists/partial", "cache", "none"]) {
      Deno.mkdirSync(join(apt, each), { recursive: true });
    }
    Deno.writeTextFileSync(join(apt, "sources.list"), SOURCE);
    const options = Object.entries({
      "Dir::Etc::SourceList": join(apt, "sources.list"),
      "Dir::Etc::SourceParts": join(apt, "none"),
      "Dir::State::Lists": join(apt, "lists"),
      "Dir::Cache": join(apt, "cache"),
      "Acquire::Languages": "none",
    }).map(([name, value]) => `--option=${name}=${value}`);
    await run(apt, "apt-get", ...options, "update");
    await run(apt, "apt-get", ...options, "download", "gh/bookworm");
    const { name } = [...Deno.readDirSync(apt)].find(({ name }) => name.endsWith(".deb"));
    await run(apt, "dpkg", "-x", name, folder);
    Deno.removeSync(apt, { recursive: true });
  });
}
