// code-server with a new profile and the packaged extension, shown in headless Chromium.
// CODE_SERVER_PREFIX is the conda environment that holds code-server.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { PATIENCE, Workbench } from "./workbench.mjs";

export const REPOSITORY = path.join(import.meta.dirname, "../../..");
export const EXAMPLE = fs.readFileSync(path.join(REPOSITORY, "examples/network/main.tf"), "utf8");

const LAPTOP = { width: 1366, height: 768 };
const QUIET = {
  "telemetry.telemetryLevel": "off",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "editor.minimap.enabled": false,
  "git.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
};

export function which(name) {
  return execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
}

export class Session {
  folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tfkeys-")));
  project = path.join(this.folder, "project");
  data = path.join(this.folder, "data");
  extensions = path.join(this.folder, "extensions");
  // The editor's whole PATH, so that each test decides what it can find.
  bin = path.join(this.folder, "bin");
  #server;
  #browser;

  constructor({ files = { "main.tf": EXAMPLE }, programs = ["tfkeys"], settings = {} } = {}) {
    for (const [name, text] of Object.entries(files)) {
      this.write(name, text);
    }
    for (const scope of ["User", "Machine"]) {
      this.write(path.join(this.data, scope, "settings.json"), JSON.stringify({ ...QUIET, ...settings }));
    }
    fs.mkdirSync(this.bin);
    programs.forEach((name) => this.putOnPath(name));
  }

  write(name, text, mode) {
    const file = path.resolve(this.project, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode });
    return file;
  }

  read(name) {
    return fs.readFileSync(path.resolve(this.project, name), "utf8");
  }

  /** Makes the project a repository with one commit, through the library that tfkeys reads git with. */
  commit() {
    const script = `from dulwich import porcelain as git; git.init("."); git.add(".")
git.commit(".", b"First", author=b"A <a@example.com>", committer=b"A <a@example.com>")`;
    execFileSync("python", ["-c", script], { cwd: this.project });
  }

  putOnPath(name) {
    fs.symlinkSync(fs.realpathSync(which(name)), path.join(this.bin, name));
  }

  /** Everything that the extension has logged. */
  log() {
    const logs = path.join(this.data, "logs");
    const names = fs.existsSync(logs) ? fs.readdirSync(logs, { recursive: true }) : [];
    return names
      .filter((name) => name.endsWith("tfkeys.log"))
      .map((name) => fs.readFileSync(path.join(logs, name), "utf8"))
      .join("");
  }

  async open(file, { asFolder = true, workspace, trusted = true, view = { viewport: LAPTOP } } = {}) {
    const address = await this.#serve(trusted);
    this.#browser = await chromium.launch({
      executablePath: which("chromium"),
      args: ["--disable-gpu", "--disable-quic"],
    });
    const page = await this.#browser.newPage(view);
    page.setDefaultTimeout(PATIENCE);
    const location = pathToFileURL(path.join(this.project, file)).pathname;
    const payload = JSON.stringify([["openFile", `vscode-remote://${address}${location}`]]);
    const scope = workspace ? { workspace } : asFolder ? { folder: this.project } : { ew: "true" };
    const query = new URLSearchParams({ ...scope, payload });
    await page.goto(`http://${address}/?${query}`);
    await page.locator(".editor-instance .view-line").first().waitFor();
    return new Workbench(page);
  }

  async #serve(trusted) {
    const prefix = process.env.CODE_SERVER_PREFIX;
    if (!prefix) {
      throw new Error("CODE_SERVER_PREFIX is not set. Run this through .ci/editors.");
    }
    // conda's wrapper script splits arguments on spaces, and would leave the server behind when stopped.
    const node = path.join(prefix, "bin/node");
    const common = [
      path.join(prefix, "share/code-server/out/node/entry.js"),
      ...["--config", path.join(this.folder, "config.yaml")],
      ...["--user-data-dir", this.data, "--extensions-dir", this.extensions],
    ];
    const env = { ...process.env, PATH: this.bin, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: this.folder };
    // Or the editor takes its PATH from a login shell.
    env.VSCODE_CLI = "1";
    const vsix = path.join(REPOSITORY, "vscode-client/tfkeys.vsix");
    await promisify(execFile)(node, [...common, "--install-extension", vsix], { env });

    const flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    const args = [...common, ...flags, ...(trusted ? ["--disable-workspace-trust"] : [])];
    this.#server = spawn(node, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    return new Promise((resolve, reject) => {
      let output = "";
      const read = (chunk) => {
        output += chunk;
        const listening = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(output);
        if (listening) {
          resolve(listening[1]);
        }
      };
      this.#server.stdout.on("data", read);
      this.#server.stderr.on("data", read);
      this.#server.on("error", reject).on("exit", () => reject(new Error(`code-server exited:\n${output}`)));
    });
  }

  async close() {
    await this.#browser?.close();
    if (this.#server?.exitCode === null) {
      // Its process group holds the extension host and the language server too.
      process.kill(-this.#server.pid, "SIGKILL");
      await once(this.#server, "exit");
    }
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Runs `steps` in a new session, and shows the extension's log if they fail. */
export async function inSession(options, steps) {
  const session = new Session(options);
  try {
    await steps(session);
  } catch (error) {
    console.error(`The extension's log:\n${session.log()}`);
    throw error;
  } finally {
    await session.close();
  }
}
