// These need no network, and .ci/editors gives them none.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { EXAMPLE, inSession, which } from "./session.mjs";
import { tellStory } from "./story.mjs";
import { appears, until } from "./workbench.mjs";

const starts = (session) => session.log().match(/Starting tfkeys/g)?.length;

/** VS Code starts watching some time after it shows the workspace, and misses what is written before. */
function configure(session, settings, effect) {
  return until("the settings to take effect", () => {
    session.write(".vscode/settings.json", JSON.stringify(settings));
    return appears(effect);
  });
}

test("squiggle, hover, quick fix, clear", () =>
  inSession({}, async (session) => {
    const workbench = await session.open("main.tf");
    await workbench.status(/tfkeys: terraform-[\d.]+/).waitFor();
    await tellStory(workbench);
  }));

test("settings and changes on disk apply live, the commands work, and a code links to its rule", () =>
  inSession({}, async (session) => {
    const workbench = await session.open("main.tf");
    await workbench.squiggle().waitFor();

    const settings = { "tfkeys.engine": "tofu-1.11", "tfkeys.rules": { "unknown-for-each": "warning" } };
    await configure(session, settings, workbench.squiggle("warning"));
    await workbench.status("tofu-1.11").waitFor();
    await configure(session, {}, workbench.squiggle());
    session.write("vpc.tf", 'module "vpc" {\n  source = "terraform-aws-modules/vpc/aws"\n}\n');
    await workbench.status("1 part not analysed").waitFor();
    assert.equal(starts(session), 1);

    await workbench.command("tfkeys: Restart Server");
    await until("a second start", () => starts(session) === 2);
    await workbench.status("terraform-").waitFor();
    await (await workbench.hover()).locator("a.code-link").click();
    await workbench.page.locator(".tab.active", { hasText: "Preview unknown-for-each.md" }).waitFor();

    await workbench.command("tfkeys: Show Log");
    await workbench.page.locator(".output-view .view-line", { hasText: /Starting\stfkeys/ }).first().waitFor();
  }));

const CALLER = `resource "terraform_data" "a" {}

locals {
  one   = terraform_data.a.id
  two   = [local.one]
  three = concat(local.two, [])
  four  = flatten(local.three)
}

module "m" {
  source = "../shared/m"
  ids    = var.by_id ? local.four : []
}

variable "by_id" {
  default = false
}
`;
const MODULE = 'variable "ids" {}\nresource "terraform_data" "b" {\n  for_each = toset(var.ids)\n}\n';

test("a multi-root workspace: the call is marked, its hover fits, Ignore takes a reason, and a bad setting shows", () => {
  const files = { "live #1/main.tf": CALLER, "shared/m/main.tf": MODULE, "shared/ids.tfvars": "by_id = true\n" };
  return inSession({ files: { ...files, ".git/HEAD": "" } }, async (session) => {
    const folders = [{ path: "live #1" }, { path: "shared" }];
    const settings = { "tfkeys.varFiles": ["${workspaceFolder:shared}/ids.tfvars"] };
    const workspace = session.write("all.code-workspace", JSON.stringify({ folders, settings }));
    const workbench = await session.open("live #1/main.tf", { workspace });
    await workbench.problems("Errors: 2").waitFor();

    const hover = await workbench.hover();
    const [frame, command] = await Promise.all([hover, hover.getByText(/terraform\sapply/)].map((it) => it.boundingBox()));
    assert.ok(command.y + command.height <= frame.y + frame.height, "the way past it shows without scrolling");

    await workbench.chooseFix("Ignore");
    await workbench.page.locator('[id="status.editor.selection"]', { hasText: "6 selected" }).waitFor();
    await workbench.page.keyboard.type("deployed");
    await workbench.problems("No Problems").waitFor();
    assert.match(await workbench.text(), /tfkeys-ignore: unknown-for-each deployed/);

    session.write("live #1/.tfkeys.toml", "engin = 1\n");
    await workbench.status("not checked").click();
    await workbench.page.locator(".markers-panel", { hasText: "did you mean 'engine'" }).waitFor();
  });
});

const ENVIRONMENTS = {
  "main.tf": 'variable "app" {}\nresource "terraform_data" "x" {\n  count = var.app.size\n}\n',
  "dev.tfvars": "app = { size = 1 }\n",
  "prod.tfvars": "app = {\n  size = -1\n  waf  = true\n}\n",
  ".tfkeys.toml": '[environments.dev]\nvar-files = ["dev.tfvars"]\n[environments.prod]\nvar-files = ["prod.tfvars"]\n',
};

test("completion, the picker of environments, and go to definition", () =>
  inSession({ files: ENVIRONMENTS }, async (session) => {
    const workbench = await session.open("main.tf");
    const { page } = workbench;
    await workbench.problems("Errors: 1").waitFor();

    await workbench.goToEndOfLine(3);
    await page.keyboard.press("Enter");
    await page.keyboard.type("input = var.app.");
    await workbench.suggestion(/waf.*missing in dev.*true/).waitFor();
    await page.keyboard.type("si");
    await workbench.suggestion(/waf/).waitFor({ state: "detached" });
    await page.keyboard.press("Enter");
    assert.match(await workbench.text(), /input = var\.app\.size/);

    await workbench.status("dev, prod").click();
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "prod" }).click();
    await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await workbench.status("only dev (1 of 2 environments)").waitFor();
    await workbench.problems("No Problems").waitFor();

    await workbench.goToEndOfLine(3);
    await page.keyboard.press("F12");
    await page.locator(".tab.active", { hasText: "dev.tfvars" }).waitFor();
  }));

test("a quick fix that edits another file saves both, and an included root.hcl follows its buffer", () => {
  const files = {
    "live/main.tf": 'resource "terraform_data" "old" {}\n',
    "live/moved.tf": "# Moves.\n",
    "root.hcl": "inputs = {\n  n = 1\n}\n",
    "unit/terragrunt.hcl": 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n',
    "unit/main.tf": 'variable "n" {\n  type = number\n}\nresource "terraform_data" "x" {\n  count = var.n\n}\n',
  };
  return inSession({ files }, async (session) => {
    session.commit();
    session.write("live/main.tf", 'resource "terraform_data" "new" {}\n');
    const workbench = await session.open("live/main.tf");
    await workbench.chooseFix("Add moved blocks", "warning");
    await until("the block on the disk", () => session.read("live/moved.tf").includes("terraform_data.new"));

    await workbench.page.getByRole("treeitem", { name: "root.hcl" }).click();
    await workbench.page.locator(".tab.active", { hasText: "root.hcl" }).waitFor();
    await workbench.goToEndOfLine(2);
    await workbench.page.keyboard.type(" - 2");
    await workbench.problems("Errors: 1").waitFor();
  });
});

test("a rename adds its moved block and saves both files, and a root's variable asks first", () => {
  const files = {
    "main.tf": 'variable "size" {}\nresource "terraform_data" "old" {\n  input = var.size\n}\n',
    "outputs.tf": 'output "id" {\n  value = terraform_data.old.id\n}\n',
  };
  return inSession({ files }, async (session) => {
    const workbench = await session.open("main.tf");
    await workbench.status("terraform-").waitFor();
    await workbench.rename(2, 5, "new");
    await until("the other file on the disk", () => session.read("outputs.tf").includes("terraform_data.new.id"));
    await until("the block on the disk", () => session.read("main.tf").includes("from = terraform_data.old"));

    await workbench.rename(3, 1, "amount");
    const question = workbench.notification("TF_VAR_size");
    await question.waitFor();
    assert.match(await workbench.text(), /var\.size/);
    await question.getByRole("button", { name: "Rename" }).click();
    await until("the new name", async () => /variable "amount"[^]*var\.amount/.test(await workbench.text()));
  });
});

test("a .tofu file with no workspace", () =>
  inSession({ files: { "main.tofu": EXAMPLE } }, async (session) => {
    const workbench = await session.open("main.tofu", { asFolder: false });
    await workbench.squiggle().waitFor();
    assert.match(await workbench.status(/-\d/).innerText(), /tofu-/);
  }));

test("beside an extension that owns the terraform language, and has hovers of its own", () =>
  inSession({}, async (session) => {
    const languages = [{ id: "terraform", aliases: ["Terraform"], extensions: [".tf"] }];
    const identity = { publisher: "test", name: "language", version: "1.0.0", engines: { vscode: "^1.91.0" } };
    const manifest = { main: "main.js", activationEvents: ["onLanguage:terraform"], contributes: { languages } };
    const folder = `${session.extensions}/test.language-1.0.0`;
    session.write(`${folder}/package.json`, JSON.stringify({ ...identity, ...manifest }));
    session.write(
      `${folder}/main.js`,
      `exports.activate = () => require("vscode").languages.registerHoverProvider("terraform", {
        provideHover: () => ({ contents: ["The other extension"] }),
      });`,
    );
    const workbench = await session.open("main.tf", { asFolder: false });
    await workbench.squiggle().waitFor();
    await workbench.page.locator('[id="status.editor.mode"]', { hasText: "Terraform" }).waitFor();
    await (await workbench.hover()).getByText("The other extension").waitFor({ state: "attached" });
    await tellStory(workbench);
  }));

test("another kind of project gets no server until a Terraform file is opened", () =>
  inSession({ files: { "notes.txt": "notes", "prod.tfvars": "n = 1" } }, async (session) => {
    const workbench = await session.open("notes.txt");
    await until("the extension to be active", () => session.log());
    assert.equal(await workbench.status("tfkeys").count(), 0);

    await workbench.page.getByRole("treeitem", { name: "prod.tfvars" }).click();
    await workbench.status("tfkeys").waitFor();
    await until("the server to start", () => starts(session) === 1);
  }));

test("a workspace's path settings wait for trust", () =>
  inSession({}, async (session) => {
    const ran = `${session.folder}/ran`;
    const wrapper = session.write("tools/tfkeys", `#!/bin/sh\n: > '${ran}'\nexec '${which("tfkeys")}' "$@"\n`, 0o755);
    session.write("main.tf", 'variable "n" {}\nresource "terraform_data" "x" {\n  count = var.n\n}\n');
    session.write("inputs/bad.tfvars", "n = -1\n");
    const settings = {
      "tfkeys.server": { path: wrapper },
      "tfkeys.varFiles": ["inputs/bad.tfvars"],
      "tfkeys.engine": "tofu-1.11",
    };
    session.write(".vscode/settings.json", JSON.stringify(settings));

    const workbench = await session.open("main.tf", { trusted: false });
    await workbench.status("tofu-1.11").and(workbench.page.locator('[aria-label*="For 1 of them"]')).waitFor();
    assert.equal(fs.existsSync(ran), false);

    await workbench.command("Manage Workspace Trust");
    await workbench.page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await workbench.problems("Errors: 1").waitFor();
    await until("the workspace's server", () => fs.existsSync(ran));
  }));

test("with no server and a failed install, it says what to do, and recovers", () =>
  inSession({ programs: [] }, async (session) => {
    const workbench = await session.open("main.tf");
    await workbench.notification("needs uv, or Python 3.10+").waitFor();
    await workbench.status("no server").waitFor();

    // This uv fails once the test lets it.
    const [tries, fail] = [`${session.folder}/tries`, `${session.folder}/fail`];
    const wait = `until [ -e '${fail}' ]; do '${which("sleep")}' 0.2; done`;
    const uv = `#!/bin/sh\necho try >> '${tries}'\n${wait}\necho no route to the index >&2\nexit 2\n`;
    session.write(`${session.bin}/uv`, uv, 0o755);
    await workbench.status("no server").click();
    await workbench.notification("Install it").getByRole("button", { name: "Install" }).click();
    await workbench.status("installing").waitFor();
    await workbench.command("tfkeys: Restart Server");
    await until("the restart to find the install under way", () => session.log().includes("still being installed"));
    assert.equal(await workbench.notification("Install it into").count(), 0);

    session.write(fail, "");
    await workbench.notification("could not install").waitFor();
    await workbench.status("no server").waitFor();
    assert.equal(fs.readFileSync(tries, "utf8"), "try\n");
    await until("the reason in the log", () => /no route to the index[^]*pipx install/.test(session.log()));

    const broken = session.write("broken", "#!/bin/sh\nexit 1\n", 0o755);
    await configure(session, { "tfkeys.server.path": broken }, workbench.notification("could not run"));
    await workbench.status("stopped").waitFor();
    await configure(session, { "tfkeys.server.path": which("tfkeys") }, workbench.squiggle());
  }));
