// The map's edges beside those of other tools. An edge is "importer imported".
import { basename, dirname, join, normalize, relative } from "node:path";
import { withCache } from "../../src/impact/cache.ts";
import { edgesWhere, isCode } from "../../src/impact/graph.ts";
import { mapOfCheckout } from "../../src/impact/map.ts";
import { siteOf } from "../impact/support.ts";
import { World } from "../support/world.ts";
import { conda, peers, sources } from "./impact_tools.ts";
import { verdict } from "./rows.ts";

const ORACLES = join(import.meta.dirname, "oracles");

/** A repository of whatever `fill`, which is shell text, puts there. */
export function repositoryOf(fill) {
  const world = new World();
  world.sh(
    `${fill} && git init -q --template= && git add -A && git -c gc.auto=0 commit -qm files && git gc -q`,
  );
  return world;
}

function output(world, [program, ...args], { cwd = world.repo, env = {}, mayFail = false } = {}) {
  const options = { args, cwd, env: { ...world.env, ...env }, clearEnv: true };
  const { success, stdout, stderr } = new Deno.Command(program, options).outputSync();
  const [out, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (!success && !mayFail) throw new Error(`${program} failed:\n${out}${errors}`);
  return mayFail ? errors : out;
}

const edgeSet = (pairs) =>
  new Set(
    pairs.map((pair) => pair.map(normalize)).filter(([from, to]) => from !== to).map((pair) =>
      pair.join(" ")
    ),
  );
const pairsIn = (text) => text.trim().split("\n").map((line) => line.split(" "));

async function ourPairs(world, wanted = isCode) {
  const site = siteOf(world);
  const { graph } = await withCache(site, (cache) => mapOfCheckout(site, cache));
  return edgesWhere(graph, (_from, _to, label) => wanted(label)).map(({ from, to }) => [from, to]);
}

/** An edge is false where not even `possible` has it. With `-v`, the differences are listed. */
function compare(name, ours, expected, possible = expected, [least, most] = [99, 1]) {
  const [missed, extra] = [expected.difference(ours), ours.difference(possible)];
  const [found, wrong] = [100 - 100 * missed.size / expected.size, 100 * extra.size / ours.size];
  verdict(
    `${name}, ${expected.size} edges`,
    `${found.toFixed(2)}%, ${wrong.toFixed(2)}% false`,
    `>= ${least}%, <= ${most}% false`,
    found >= least && wrong <= most,
  );
  if (Deno.args.includes("-v")) console.log({ missed, extra });
}

export const CODE_BASES = {
  viem: async () => `cp -R ${await sources("viem", "2.31.7")} src && rm -r src/_*`,
  webpack: async () => `cp -R ${await sources("webpack", "5.97.1")}/lib src`,
  "@wordpress/components": async () => `cp -R ${await sources("@wordpress/components", "28.13.0")}/src src`,
  three: async () => `cp -R ${await sources("three", "0.170.0")}/src src`,
  sanity: async () => `cp -R ${await sources("sanity", "3.60.0")}/src src`,
};
export const CRUISE = ["src", "--no-config", "--ts-pre-compilation-deps", "--output-type", "json"];

export async function scripts() {
  const { madge, cruiser } = await peers();
  for (const [name, fill] of Object.entries(CODE_BASES)) {
    await using world = repositoryOf(await fill());
    const isScript = (path) => /^src\/.*\.[jt]sx?$/.test(path);
    const among = (pairs) => edgeSet(pairs.filter((pair) => pair.every(isScript)));
    // Through a file, since madge exits before a pipe has taken all of its output.
    const tree = JSON.parse(
      world.sh(
        `${madge.join(" ")} --json --extensions js,jsx,ts,tsx --basedir . src >../madge && cat ../madge`,
      ),
    );
    const byMadge = among(Object.entries(tree).flatMap(([from, list]) => list.map((to) => [from, to])));
    const { modules } = JSON.parse(output(world, [...cruiser, ...CRUISE]));
    const byCruiser = among(
      modules.flatMap(({ source, dependencies }) => dependencies.map(({ resolved }) => [source, resolved])),
    );
    const files = Object.keys(tree).filter(isScript).length;
    compare(
      `${name}, ${files} files`,
      among(await ourPairs(world, ({ kind }) => kind === "import")),
      byMadge.intersection(byCruiser),
      byMadge.union(byCruiser),
    );
  }
}

export async function python() {
  const home = await conda("python", "3.13.5");
  await using world = repositoryOf(
    `cp -R ${home}/lib/python3.13/. . && mv site-packages/pip . && rm -rf site-packages test lib-dynload config-* && echo '*.pyc' >.gitignore`,
  );
  const expected = pairsIn(output(world, [join(home, "bin/python"), "-I", join(ORACLES, "imports.py")]));
  const ours = await ourPairs(world, ({ verb }) => verb === "imports");
  compare("Python's library and pip", edgeSet(ours), edgeSet(expected));
}

/** `go list` speaks of packages, and of the files that this platform builds. */
export async function go() {
  const root = join(await conda("go-nocgo", "1.26.3"), "go");
  const folders = ["go", "internal", "link"];
  await using world = repositoryOf(
    `for each in go.mod ${folders.join(" ")}; do cp -R ${root}/src/cmd/$each .; done`,
  );
  const format = '{{.Dir}}|{{join .GoFiles " "}}|{{join .Imports " "}}';
  const listing = output(world, [
    join(root, "bin/go"),
    "list",
    "-e",
    "-f",
    format,
    ...folders.map((each) => `cmd/${each}/...`),
  ], {
    cwd: join(root, "src/cmd"),
    env: { GOROOT: root, GOTOOLCHAIN: "local", GOPROXY: "off", GOFLAGS: "-buildvcs=false", CGO_ENABLED: "0" },
  });
  const packages = listing.trim().split("\n").map((line) => line.split("|"))
    .map((
      [folder, files, imports],
    ) => [
      relative(Deno.realPathSync(join(root, "src/cmd")), Deno.realPathSync(folder)),
      files.split(" "),
      imports.split(" "),
    ]);
  const built = new Set(packages.flatMap(([folder, files]) => files.map((file) => join(folder, file))));
  const expected = packages.flatMap(([folder, , imports]) =>
    imports.filter((each) => /^cmd\/(go|internal|link)\//.test(each)).map((each) => [folder, each.slice(4)])
  );
  const ours = (await ourPairs(world)).filter(([from]) => built.has(from)).map((pair) => pair.map(dirname));
  compare("Go's go and link commands", edgeSet(ours), edgeSet(expected));
}

/** Each module without submodules is taken away in turn, and rustc says which files miss it. */
export async function rust() {
  const [home, library] = [await conda("rust", "1.96.0"), await conda("rust-src", "1.96.0")];
  const [ours, expected] = [[], []];
  for (const crate of ["portable-simd/crates/core_simd", "proc_macro", "test"]) {
    await using world = repositoryOf(`cp -R ${library}/lib/rustlib/src/rust/library/${crate}/. .`);
    const rustc = (emit) =>
      output(world, [
        join(home, "bin/rustc"),
        "src/lib.rs",
        "--edition=2024",
        "--test",
        "--error-format=short",
        `--emit=${emit}`,
      ], { mayFail: true, env: { RUSTC_BOOTSTRAP: "1" } });
    const deps = join(world.root, "deps");
    const usual = new Set(rustc(`dep-info=${deps}`).split("\n"));
    const files = new Set(world.read(deps).match(/^\S+\.rs(?=:$)/gm));
    const leaves = [...files].filter((file) => !/^\s*(pub\S* )?mod \w+;/m.test(world.read(file)));
    const pairs = await ourPairs(world, (label) => isCode(label) && label.verb !== "declares the module");
    for (const leaf of leaves) {
      const text = world.read(leaf);
      world.write(leaf, `#![cfg(any())]\n${text}`);
      const name = basename(leaf) === "mod.rs" ? basename(dirname(leaf)) : basename(leaf, ".rs");
      const errors = rustc(`dep-info=${deps}`).split("\n").filter((line) =>
        !usual.has(line) && /error\[E043[23]\]/.test(line) && new RegExp(`[\`:]${name}[\`:]`).test(line)
      );
      world.write(leaf, text);
      const named = (from) => [`${crate}/${from}`, `${crate}/${leaf}`];
      expected.push(...errors.map((line) => named(line.split(":")[0])));
      ours.push(...pairs.filter(([from, to]) => to === leaf && files.has(from)).map(([from]) => named(from)));
    }
  }
  compare("Three of Rust's own crates", edgeSet(ours), edgeSet(expected));
}

const kotlinHome = () => conda("kotlin", "2.3.20");

export async function java() {
  const jdk = join(await kotlinHome(), "lib/jvm");
  const module = "java.management";
  await using world = repositoryOf(
    `${jdk}/bin/jar xf ${jdk}/lib/src.zip ${module}/ && mv ${module}/* . && rm module-info.java`,
  );
  const expected = pairsIn(output(world, [join(jdk, "bin/java"), join(ORACLES, "Uses.java"), module]));
  compare(`Java's ${module}`, edgeSet(await ourPairs(world)), edgeSet(expected));
}

/**
 * Class files hold the types that the compiler inferred, which no text names, so the bar is lower. They lack
 * aliases, annotations, constants and inline functions, so a use of one is not counted as false.
 */
export async function kotlin() {
  const home = await kotlinHome();
  const [bin, jar] = [join(home, "lib/jvm/bin"), join(home, "libexec/kotlin/lib/kotlin-metadata-jvm")];
  await using world = repositoryOf(`${bin}/jar xf ${jar}-sources.jar`);
  const tracked = new Set(world.sh("git ls-files '*.kt'").split("\n"));
  const uses = [
    ...output(world, [join(bin, "jdeps"), "-v", "-filter:none", `${jar}.jar`]).matchAll(
      /^ +(\S+) +-> +(\S+)/gm,
    ),
  ];
  const classes = [...new Set(uses.map(([, from]) => from))];
  const headers = output(world, [join(bin, "javap"), "-cp", `${jar}.jar`, ...classes]);
  const homes = new Map(
    [...headers.matchAll(/^Compiled from "(.*)"\n.*?(?:class|interface) ([\w.$]+)/gm)]
      .map(([, file, name]) => [name, join(dirname(name.replaceAll(".", "/")), file)]),
  );
  const compiled = tracked.intersection(new Set(homes.values()));
  const among = (pairs) => edgeSet(pairs.filter((pair) => pair.every((file) => compiled.has(file))));
  const expected = among(uses.map(([, from, to]) => [homes.get(from), homes.get(to)]));
  const pairs = await ourPairs(world);
  const erased = /\b(?:typealias|annotation class|const val|inline fun(?: <.*?>)?) (?:[\w<>]+\.)?(\w+)/g;
  const traceless = pairs.filter(([from, to]) =>
    [...world.read(to).matchAll(erased)].some(([, name]) =>
      new RegExp(`\\b${name}\\b`).test(world.read(from))
    )
  );
  compare("Kotlin's metadata library", among(pairs), expected, expected.union(among(traceless)), [80, 10]);
}
