-- The whole set-up, as a user writes it.
vim.opt.runtimepath:append(vim.fs.root(debug.getinfo(1, "S").source:sub(2), "pyproject.toml"))
vim.lsp.enable("tfkeys")
