// What the user is told and asked when there is no server to run.
import * as vscode from "vscode";
import { findInstallers, type Installer } from "./installers";
import type { OwnCopy } from "./ownCopy";

/** Resolves to the installers to try if the user agrees, and otherwise to none. */
export async function offerInstall(): Promise<Installer[]> {
  const installers = await findInstallers(process.env.PATH ?? "");
  if (installers.length === 0) {
    void reportProblem(
      "tfkeys needs uv, or Python 3.10+ with venv, to install its language server. " +
        "Install either and restart the editor, or set tfkeys.server.path to a tfkeys program.",
    );
    return [];
  }
  const answer = await vscode.window.showInformationMessage(
    "tfkeys needs its language server. Install it into the extension's own storage? " +
      "This downloads the Python packages that it uses.",
    "Install",
    "Set Path",
  );
  if (answer === "Set Path") {
    await openSettings();
  }
  return answer === "Install" ? installers : [];
}

/** Resolves to whether the extension has its own copy afterwards. */
export async function install(copy: OwnCopy, installers: Installer[], log: vscode.LogOutputChannel): Promise<boolean> {
  // Another window may have installed it while this one was asking.
  if (copy.find()) {
    return true;
  }
  const stop = new AbortController();
  const installed = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Installing the tfkeys server", cancellable: true },
    (_progress, token) => {
      token.onCancellationRequested(() => stop.abort());
      return copy.install(installers, stop.signal, (line) => log.info(line));
    },
  );
  if (!installed && !stop.signal.aborted) {
    log.info(`To install it yourself: pipx install "${copy.wheel}"`);
    void reportProblem("tfkeys could not install its server. The log says why, and how to install it yourself.");
  }
  return installed;
}

export async function reportProblem(message: string): Promise<void> {
  const answer = await vscode.window.showErrorMessage(message, "Show Log", "Set Path");
  if (answer === "Show Log") {
    await vscode.commands.executeCommand("tfkeys.showLog");
  } else if (answer === "Set Path") {
    await openSettings();
  }
}

function openSettings(): Thenable<unknown> {
  return vscode.commands.executeCommand("workbench.action.openSettings", "tfkeys.server.path");
}
