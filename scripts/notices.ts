import { run } from "./bundle.ts";

interface Info {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, { name: string; version: string; dependencies: string[]; localPath: string }>;
}

/** The packages that the program imports, and theirs. */
async function bundledPackages(): Promise<Info["npmPackages"][string][]> {
  const { modules, npmPackages }: Info = JSON.parse(
    await run(Deno.execPath(), ["info", "--json", "src/main.ts"]),
  );
  const ids = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of ids) for (const dependency of npmPackages[id]!.dependencies) ids.add(dependency);
  return [...ids].sort().map((id) => npmPackages[id]!).filter(({ name }) => !/^@types\/|-types$/.test(name));
}

function licenceOf(folder: string): string {
  const files = [...Deno.readDirSync(folder)].filter(({ name, isFile }) =>
    isFile && /^(licen[cs]e|notice)/i.test(name)
  );
  const texts = files.map(({ name }) => name).sort().map((name) =>
    Deno.readTextFileSync(`${folder}/${name}`)
  );
  const { license, author } = JSON.parse(Deno.readTextFileSync(`${folder}/package.json`));
  return texts.join("\n").replace(/[ \t]*\r?\n/g, "\n").trim() ||
    `${license}, https://spdx.org/licenses/${license}.html\n${
      String(author?.name ?? author ?? "").replace(/ <.*/, "")
    }`.trim();
}

export async function thirdPartyNotices(): Promise<string> {
  const groups = Map.groupBy(await bundledPackages(), ({ localPath }) => licenceOf(localPath));
  const sections = [...groups].map(([licence, packages]) =>
    `## ${
      packages.map(({ name, version }) => `${name} ${version}`).join(", ")
    }\n\n\`\`\`\`text\n${licence}\n\`\`\`\``
  );
  return `# Third-party notices

<!-- Written by \`deno task docs\` from the packages' own files. -->

Every build of oah holds the [Deno](https://github.com/denoland/deno) runtime (MIT, copyright the Deno authors), with V8
(BSD-3-Clause, copyright the V8 project authors) and SQLite (public domain), and the packages below.

Model scores are not bundled. They are fetched from [Epoch AI](https://epoch.ai), which publishes them under CC BY 4.0.

${sections.join("\n\n")}
`;
}
