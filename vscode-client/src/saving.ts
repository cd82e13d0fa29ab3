// A fix may edit a file that is out of sight. Unless all its files are saved, Terraform would read half of the fix.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

export function saveEditedFiles(client: LanguageClient): void {
  client.onNotification("tfkeys/saveFiles", async ({ uris }: { uris: string[] }) => {
    for (const uri of uris) {
      const document = await vscode.workspace.openTextDocument(client.protocol2CodeConverter.asUri(uri));
      if (document.isDirty && !(await document.save())) {
        await vscode.window.showTextDocument(document);
      }
    }
  });
}
