// Where package managers keep what they download, which installing a dependency must be able to write.
import { join } from "pathe";
import { exists } from "../../platform/files.ts";
import { homeFolder } from "../../platform/paths.ts";
import { findProgram, type Lookup } from "../../platform/programs.ts";

/** Each names a cache of its own, in place of the usual one. */
const CACHE_VARIABLES = [
  ...["npm_config_cache", "NPM_CONFIG_CACHE", "YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "COREPACK_HOME"],
  ...["BUN_INSTALL_CACHE_DIR", "DENO_DIR", "PLAYWRIGHT_BROWSERS_PATH"],
  ...["PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR", "WORKON_HOME", "PRE_COMMIT_HOME"],
  ...["GOCACHE", "GOMODCACHE", "CARGO_TARGET_DIR", "SCCACHE_DIR", "CCACHE_DIR"],
  ...["GRADLE_USER_HOME", "COURSIER_CACHE", "NUGET_PACKAGES", "COMPOSER_CACHE_DIR", "PUB_CACHE", "GEM_HOME"],
];

/** By the program that uses them. No folder of installed commands, such as `~/.cargo/bin`, is among them. */
function cachesByProgram({ env, platform }: Lookup): Record<string, string[]> {
  const home = homeFolder(env);
  const inHome = (...paths: string[]) => paths.map((path) => join(home, path));
  const data = env.XDG_DATA_HOME || join(home, ".local/share");
  const cargo = env.CARGO_HOME || join(home, ".cargo");
  const pnpm = env.PNPM_HOME || (platform === "darwin" ? join(home, "Library/pnpm") : join(data, "pnpm"));
  return {
    npm: inHome(".npm"),
    pnpm: [join(pnpm, "store")],
    yarn: inHome(".yarn/berry"),
    bun: inHome(".bun/install/cache"),
    uv: [join(data, "uv/python")],
    pipenv: [join(data, "virtualenvs")],
    hatch: [join(data, "hatch")],
    conda: inHome(".conda/pkgs"),
    cargo: [join(cargo, "registry"), join(cargo, "git")],
    go: [join(env.GOPATH?.split(platform === "windows" ? ";" : ":")[0] || join(home, "go"), "pkg")],
    mvn: inHome(".m2/repository", ".m2/wrapper"),
    gradle: inHome(".gradle"),
    kotlinc: inHome(".konan"),
    sbt: inHome(".ivy2", ".sbt"),
    dotnet: inHome(".nuget/packages", ".dotnet", ".local/share/NuGet"),
    bundle: inHome(".bundle/cache", ".gem"),
    composer: inHome(".composer/cache"),
    dart: inHome(".pub-cache"),
    mix: inHome(".hex"),
    pod: inHome(".cocoapods"),
    xcodebuild: inHome("Library/Developer/Xcode/DerivedData", "Library/org.swift.swiftpm"),
  };
}

/** The caches that exist, and those that an installed program would make at its first use. */
export function packageCaches(lookup: Lookup): string[] {
  const { env, platform, cwd } = lookup;
  const home = homeFolder(env);
  // A project may bring its build tool along, as `gradlew` or `mvnw`.
  const isAtHand = (program: string) => findProgram(program, lookup) || exists(join(cwd, `${program}w`));
  return [
    ...platform === "windows" ? [] : [env.XDG_CACHE_HOME || join(home, ".cache")],
    ...platform === "darwin" ? [join(home, "Library/Caches")] : [],
    ...platform === "windows" && env.LOCALAPPDATA
      ? ["npm-cache", "pip", "uv", "go-build", "pnpm/store", "Yarn"].map((name) =>
        join(env.LOCALAPPDATA!, name)
      )
        .filter(exists)
      : [],
    ...CACHE_VARIABLES.flatMap((name) => /^(\/|\w:)/.test(env[name] ?? "") ? env[name]! : []),
    ...Object.entries(cachesByProgram(lookup)).flatMap(([program, folders]) =>
      isAtHand(program) ? folders : folders.filter(exists)
    ),
  ];
}
