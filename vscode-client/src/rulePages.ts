// A rule's link opens its page as a preview. The page is a file of the installed server, which nobody should edit.
import * as vscode from "vscode";

const SCHEME = "tfkeys-rule";
const COMMAND = "tfkeys.showRule";

export function linkToRulePage(diagnostic: vscode.Diagnostic): vscode.Diagnostic {
  if (typeof diagnostic.code === "object" && diagnostic.code.target.scheme === "file") {
    const query = encodeURIComponent(JSON.stringify([diagnostic.code.target.path]));
    diagnostic.code.target = vscode.Uri.from({ scheme: "command", path: COMMAND, query });
  }
  return diagnostic;
}

export function registerRulePages(): vscode.Disposable[] {
  return [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: async (uri) =>
        new TextDecoder().decode(await vscode.workspace.fs.readFile(uri.with({ scheme: "file" }))),
    }),
    vscode.commands.registerCommand(COMMAND, (path: string) =>
      vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.from({ scheme: SCHEME, path })),
    ),
  ];
}
