// The languages whose manifest says all that set-up must know.
import { basename, dirname, join } from "pathe";
import { LOCK_FILES } from "../../../task/lock_files.ts";
import { lineOf } from "../base/shell.ts";
import type { Language } from "../base/step.ts";
import { isAside, isIn, tableAt, textsOf, type Tree, upFrom } from "../base/tree.ts";
import { checkNamesAmong, type Package } from "./package.ts";

interface Folder {
  tree: Tree;
  folder: string;
  /** The manifest's text. */
  text: string;
  has(...names: string[]): boolean;
}

type Lines = (string | false)[];

interface Toolchain {
  language: Language;
  manifest: RegExp;
  /** Whether a manifest in `top` builds the one in `folder` too. */
  holds?(tree: Tree, top: string, folder: string): boolean;
  read(folder: Folder): { setup: Lines; checks: Lines; scripts?: string[] };
}

const locked = (name: string) => LOCK_FILES.find((lock) => lock.name === name)!.install!;
const cargoWorkspace = (tree: Tree, folder: string) => tree.toml(join(folder, "Cargo.toml")).workspace;

/** Without `--workspace`, cargo would test the top package alone. */
export const hasRootPackage = (tree: Tree, folder: string): boolean =>
  Boolean(tree.toml(join(folder, "Cargo.toml")).package) &&
  textsOf(tableAt(cargoWorkspace(tree, folder)).members).length > 0;

const TOOLCHAINS: Toolchain[] = [{
  language: "deno",
  manifest: /^deno\.jsonc?$/,
  holds: (tree, top) => Boolean(tree.json(tree.first(top, "deno.json", "deno.jsonc")!).workspace),
  read({ tree, folder, has }) {
    const { tasks, imports } = tree.json(tree.first(folder, "deno.json", "deno.jsonc")!);
    return {
      setup: [has("deno.lock") ? locked("deno.lock") : Boolean(imports) && "deno install --no-lock"],
      scripts: checkNamesAmong(Object.keys(tableAt(tasks))).map((name) => `deno task ${name}`),
      checks: [
        tree.files.some((path) =>
          isIn(folder, path) && /(^|[/_.])test\.[mc]?[jt]sx?$|__tests__/.test(path)
        ) && "deno test",
      ],
    };
  },
}, {
  language: "rust",
  manifest: /^Cargo\.toml$/,
  holds: (tree, top, folder) =>
    Boolean(cargoWorkspace(tree, top)) && !cargoWorkspace(tree, folder) &&
    !textsOf(tableAt(cargoWorkspace(tree, top)).exclude).some((path) => isIn(join(top, path), folder)),
  read: ({ tree, folder, has, text }) => ({
    setup: [has("Cargo.lock") ? locked("Cargo.lock") : /dependencies|members/.test(text) && "cargo fetch"],
    checks: [cargoWorkspace(tree, folder) ? "cargo test --workspace" : "cargo test"],
  }),
}, {
  language: "go",
  manifest: /^go\.mod$/,
  read: ({ tree, folder, has }) => ({
    setup: [has("go.sum") && !has("vendor/modules.txt") && locked("go.sum")],
    // A module that only pins tools has no package to test.
    checks: [
      (folder === "." || tree.files.some((path) => path.endsWith("_test.go") && isIn(folder, path))) &&
      "go test ./...",
    ],
  }),
}, {
  language: "java",
  manifest: /^pom\.xml$/,
  holds: () => true,
  read({ has }) {
    const maven = has("mvnw") ? "./mvnw -B" : "mvn -B";
    return { setup: [`${maven} -q test-compile`], checks: [`${maven} test`] };
  },
}, {
  language: "java",
  manifest: /^(build|settings)\.gradle(\.kts)?$/,
  holds: () => true,
  read: ({ has }) => ({ setup: [], checks: [has("gradlew") ? "./gradlew test" : "gradle test"] }),
}, {
  language: "php",
  manifest: /^composer\.json$/,
  read({ tree, folder, has, text }) {
    const runner = text.includes('"pestphp/pest"')
      ? "pest"
      : has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml") && "phpunit";
    return {
      setup: [`${locked("composer.lock")} --no-interaction`],
      scripts: checkNamesAmong(Object.keys(tableAt(tree.json(join(folder, "composer.json")), "scripts"))).map(
        (name) => `composer ${name}`,
      ),
      checks: [
        runner
          ? `vendor/bin/${runner}`
          : text.includes('"phpunit/phpunit"') && tree.hasFolder(join(folder, "tests")) &&
            "vendor/bin/phpunit tests",
        text.includes("stan/") && has("phpstan.neon", "phpstan.neon.dist") && "vendor/bin/phpstan analyse",
      ],
    };
  },
}, {
  language: "ruby",
  manifest: /^Gemfile$/,
  read({ tree, folder, has, text }) {
    const hasTests = tree.hasFolder(join(folder, "test"));
    return {
      // Without a path, Bundler installs among the machine's own gems.
      setup: [
        has(".bundle/config")
          ? "BUNDLE_PATH=.bundle bundle install"
          : `bundle config set --local path .bundle && ${locked("Gemfile.lock")}`,
      ],
      checks: [
        has(".rspec", "spec/spec_helper.rb") && "bundle exec rspec",
        hasTests && (has("bin/rails") ? "bin/rails test" : has("Rakefile") && "bundle exec rake test"),
        has(".rubocop.yml") && text.includes("rubocop") && "bundle exec rubocop",
      ],
    };
  },
}, {
  language: "other",
  manifest: /^mix\.exs$/,
  holds: () => true,
  read: () => ({ setup: ["mix deps.get"], checks: ["mix test"] }),
}, {
  language: "other",
  manifest: /^Package\.swift$/,
  read: ({ text }) => ({
    setup: ["swift package resolve"],
    checks: [text.includes("testTarget") && "swift test"],
  }),
}, {
  language: "other",
  manifest: /^pubspec\.yaml$/,
  read({ tree, folder, text }) {
    const tool = text.includes("sdk: flutter") ? "flutter" : "dart";
    return { setup: [`${tool} pub get`], checks: [tree.hasFolder(join(folder, "test")) && `${tool} test`] };
  },
}];

const kept = (lines: Lines) => lines.filter((line) => line !== false);

function packagesOf(tree: Tree, { language, manifest, holds, read }: Toolchain): Package[] {
  const folders = new Set(tree.foldersWith(manifest).filter((folder) => !isAside(folder)));
  const tops = [...folders].filter((folder) =>
    !upFrom(folder).some((top) => top !== folder && folders.has(top) && holds?.(tree, top, folder))
  );
  return tops.slice(0, 200).map((folder) => {
    const path = join(folder, tree.namesIn(folder).find((name) => manifest.test(name))!);
    const has = (...names: string[]) => tree.first(folder, ...names) !== undefined;
    const { setup, checks, scripts = [] } = read({ tree, folder, has, text: tree.text(path) });
    const entry = language === "ruby" && has(".bundle/config") ? () => "env BUNDLE_PATH=.bundle " : undefined;
    return {
      language,
      folder,
      manifest: path,
      scripts,
      checks: kept(checks),
      setup: () => kept(setup),
      entry,
    };
  });
}

/** A solution, or each test project that no solution lies above. */
function dotnetPackages(tree: Tree): Package[] {
  const named = (pattern: RegExp) =>
    tree.files.filter((path) => pattern.test(path) && !isAside(dirname(path), true)).slice(0, 500);
  const tests = named(/\.[cfv][sb]proj$/).filter((path) =>
    /tests?\b|specs?\b/i.test(basename(path)) || /Test\.Sdk|xunit|nunit|mstest/i.test(tree.text(path))
  );
  const all = named(/\.slnx?$/).sort((a, b) => a.length - b.length);
  const solutions = all.filter((path, at) => !all.slice(0, at).some((other) => isIn(dirname(other), path)));
  const isHeld = (path: string) =>
    solutions.some((solution) =>
      isIn(dirname(solution), path) || tree.text(solution).includes(basename(path))
    );
  return [...solutions, ...tests.filter((path) => !isHeld(path))].map((manifest) => ({
    language: "dotnet",
    folder: dirname(manifest),
    manifest,
    scripts: [],
    checks: tests.length > 0 ? [lineOf(["dotnet", "test", basename(manifest), "--no-restore"])] : [],
    setup: () => [lineOf(["dotnet", "restore", basename(manifest)])],
  }));
}

export const otherPackages = (tree: Tree): Package[] => [
  ...TOOLCHAINS.flatMap((toolchain) => packagesOf(tree, toolchain)),
  ...dotnetPackages(tree),
];
