// The picker that sets tfkeys.environments.
import * as vscode from "vscode";
import type { Status } from "./status";

export async function chooseEnvironments(status: Status | undefined): Promise<void> {
  const { environments = [], checkedEnvironments = [] } = status ?? {};
  if (environments.length === 0) {
    void vscode.window.showInformationMessage(
      "tfkeys knows of no environments here. Run `tfkeys init` to list them in .tfkeys.toml.",
    );
    return;
  }
  const items = environments.map((label) => ({ label, picked: checkedEnvironments.includes(label) }));
  const chosen = await vscode.window.showQuickPick(items, {
    title: "Which environments should tfkeys check?",
    placeHolder: "Errors in the other environments will not be shown",
    canPickMany: true,
  });
  if (!chosen) {
    return;
  }
  // An empty list stands for all of them, including those that are added later.
  const names = chosen.length < environments.length ? chosen.map(({ label }) => label) : [];
  const section = vscode.workspace.getConfiguration("tfkeys");
  const inWorkspace = vscode.workspace.workspaceFolders !== undefined;
  const overridesUserSetting = inWorkspace && section.inspect("environments")?.globalValue !== undefined;
  const target = inWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global;
  await section.update("environments", names.length > 0 || overridesUserSetting ? names : undefined, target);
}
