import { editBlock } from "./block.ts";
import { editJson } from "./json.ts";
import { type FilePart, lineEndOf, type Part, type SettingsEdit, withLineEnd, wordingOf } from "./part.ts";
import { editToml } from "./toml.ts";

const BOM = "\ufeff";

/** What is compared of a text, however an editor or git saved it. */
export const contentOf = (text: string): string => withLineEnd(text.replace(BOM, ""), "\n");

function editFile(text: string, part: FilePart, name: string): SettingsEdit {
  return {
    found: wordingOf(text, name) === wordingOf(part.text.replace(BOM, ""), name) ? "current" : "different",
    // A script with CRLF would not start.
    put: () => text === "" || part.executable ? part.text : withLineEnd(part.text, lineEndOf(text)),
    take: () => "",
  };
}

interface FileEdit {
  found: SettingsEdit["found"];
  put(): string;
  /** Null where nothing is left of the file. */
  take(): string | null;
}

/** `part` in the file `name`, whose `content` is null where it does not exist. A byte order mark stays. */
export function editPart(content: string | null, part: Part, name: string): FileEdit {
  const bom = content?.startsWith(BOM) ? BOM : "";
  const text = content?.slice(bom.length) ?? "";
  const edit = part.kind === "file"
    ? editFile(text, part, name)
    : part.kind === "block"
    ? editBlock(text, part, name)
    : part.kind === "entry" && name.endsWith(".toml")
    ? editToml(text, part, name)
    : editJson(text, part, name);
  const found = content === null ? "missing" : edit.found;
  return {
    found,
    put: () => found === "current" ? content! : bom + edit.put(),
    take: () => {
      if (found === "missing") return content;
      const rest = edit.take();
      return rest === "" ? null : bom + rest;
    },
  };
}
