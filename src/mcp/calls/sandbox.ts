// A server runs outside Codex's sandbox. Codex describes that sandbox with each call, so that tools can keep to it.
import * as v from "valibot";
import { refuse } from "../../platform/errors.ts";
import { isWithin } from "../../platform/paths.ts";
import { realPath } from "../../platform/site.ts";

const RESTRICTED = v.object({
  permissionProfile: v.object({
    file_system: v.object({
      type: v.literal("restricted"),
      entries: v.array(v.object({
        access: v.string(),
        path: v.object({ path: v.optional(v.string()), value: v.optional(v.object({ kind: v.string() })) }),
      })),
    }),
  }),
});

/** The entry that names the closest folder around `real` decides. */
export function insistWritable(sandbox: unknown, real: string): void {
  if (!v.is(RESTRICTED, sandbox)) return;
  const around = sandbox.permissionProfile.file_system.entries.flatMap(({ access, path }) => {
    const folder = path.value?.kind === "root" ? "" : path.path && realPath(path.path);
    return folder === "" || (folder && isWithin(folder, real)) ? { access, depth: folder.length } : [];
  });
  if (around.toSorted((a, b) => a.depth - b.depth).at(-1)?.access === "write") return;
  refuse("OAH_SANDBOX_READ_ONLY", `Your sandbox may not write ${real}, so nothing was written.`);
}
