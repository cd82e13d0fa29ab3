// Builds tfkeys.vsix: the bundled extension, the server's wheel from this checkout, and the licences of both.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

process.chdir(path.join(import.meta.dirname, ".."));
fs.rmSync("dist", { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
writeLicences(Object.keys(metafile.inputs));
buildWheel();
await createVSIX({ packagePath: "tfkeys.vsix", dependencies: false, allowMissingRepository: true, skipLicense: true });

function writeLicences(inputs) {
  const packages = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [...packages].sort().map((folder) => {
    const licence = fs.readdirSync(folder).find((name) => /^licen[sc]e/i.test(name));
    return `${folder.split("node_modules/").at(-1)}\n\n${fs.readFileSync(path.join(folder, licence), "utf8")}`;
  });
  fs.writeFileSync("dist/LICENSES.txt", [fs.readFileSync("../LICENSE", "utf8"), ...notices].join("\n----\n\n"));
}

function buildWheel() {
  const pipWheel = ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."];
  const builders = [
    ["uv", ["build", "--quiet", "--wheel", "--no-create-gitignore", "--out-dir", "dist", ".."]],
    [process.platform === "win32" ? "python" : "python3", pipWheel],
  ];
  if (!builders.some(([program, args]) => spawnSync(program, args, { stdio: "inherit" }).status === 0)) {
    throw new Error("Could not build the server's wheel. It takes uv, or Python 3.10+ with pip.");
  }
}
