import * as vscode from "vscode";
import { untilTerraformIsSeen } from "./documents";
import { chooseEnvironments } from "./environments";
import { OwnCopy, wheelIn } from "./ownCopy";
import { registerRulePages } from "./rulePages";
import { Supervisor } from "./supervisor";

let running: Supervisor | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("tfkeys", { log: true });
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "tfkeys";
  const copy = new OwnCopy(wheelIn(context.asAbsolutePath("dist")), context.globalStorageUri.fsPath);
  const supervisor = new Supervisor(copy, log, ({ alarming, ...label }) => {
    const backgroundColor = alarming ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    Object.assign(item, label, { backgroundColor }).show();
  });
  running = supervisor;
  const restart = () => supervisor.restart();

  context.subscriptions.push(
    log,
    item,
    vscode.commands.registerCommand("tfkeys.restart", restart),
    vscode.commands.registerCommand("tfkeys.showLog", () => log.show()),
    vscode.commands.registerCommand("tfkeys.chooseEnvironments", () => chooseEnvironments(supervisor.status)),
    ...registerRulePages(),
  );
  log.info("The server starts once there is a Terraform file, open or in the workspace");
  void untilTerraformIsSeen(context).then(() => {
    context.subscriptions.push(
      vscode.workspace.onDidGrantWorkspaceTrust(restart),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("tfkeys.server.path")) {
          void restart();
        } else if (change.affectsConfiguration("tfkeys")) {
          void supervisor.reconfigure();
        }
      }),
    );
    return restart();
  });
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
