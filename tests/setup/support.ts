import { dirname } from "node:path";

/** Every file, link and folder below `root`, with its bytes and mode. git's own churn is left out. */
export function treeOf(root, folder = ".") {
  return Object.assign(
    {},
    ...[...Deno.readDirSync(`${root}/${folder}`)].map(({ name, isDirectory, isSymlink }) => {
      const path = `${folder}/${name}`;
      if (/^\.\/\.git\/(?!hooks|info|config)/.test(path)) return {};
      if (isSymlink) return { [path]: `link to ${Deno.readLinkSync(`${root}/${path}`)}` };
      if (isDirectory) return { [path]: "folder", ...treeOf(root, path) };
      const mode = Deno.statSync(`${root}/${path}`).mode.toString(8);
      return { [path]: `${mode} ${Deno.readFileSync(`${root}/${path}`).toBase64()}` };
    }),
  );
}

export function writeAll(root, files) {
  for (const [path, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(`${root}/${path}`), { recursive: true });
    Deno.writeTextFileSync(`${root}/${path}`, text);
  }
}
