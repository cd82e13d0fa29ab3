local M = {}

local repository = vim.fs.root(debug.getinfo(1, "S").source:sub(2), "pyproject.toml")

M.example = table.concat(vim.fn.readfile(repository .. "/examples/network/main.tf"), "\n")

function M.equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

function M.contains(text, part)
  if not text:find(part, 1, true) then
    error(("expected %q in:\n%s"):format(part, text), 2)
  end
end

--- Returns the first true value of `condition`.
function M.wait(what, condition)
  local value
  vim.wait(60000, function()
    value = condition()
    return value and true or false
  end, 20)
  return value or error("timed out waiting for " .. what, 2)
end

--- Writes files by relative path into a new folder.
function M.project(files)
  local folder = vim.fn.tempname()
  for name, text in pairs(files) do
    vim.fn.mkdir(vim.fs.dirname(folder .. "/" .. name), "p")
    vim.fn.writefile(vim.split(text, "\n"), folder .. "/" .. name)
  end
  return vim.uv.fs_realpath(folder)
end

--- Opens a file, and returns the client once it has attached.
function M.open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  return M.wait("tfkeys to attach to " .. path, function()
    return vim.lsp.get_clients({ name = "tfkeys", bufnr = 0 })[1]
  end)
end

function M.diagnostics(severity, count)
  return M.wait(("%d of severity %s"):format(count, severity), function()
    local found = vim.diagnostic.get(0, { severity = vim.diagnostic.severity[severity] })
    return #found == count and found
  end)
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

function M.on_disk(path)
  return table.concat(vim.fn.readfile(path), "\n")
end

--- Makes the folder a repository with one commit, through the library that tfkeys reads git with.
function M.commit(folder)
  local script = "from dulwich import porcelain as git; git.init('.'); git.add('.'); "
    .. "git.commit('.', b'First', author=b'A <a@example.com>', committer=b'A <a@example.com>')"
  M.equal(vim.system({ "python", "-c", script }, { cwd = folder }):wait().stderr, "")
end

--- What all the attached servers offer at a line, counted from 1, and a column, as "label: detail".
function M.completions(line, column)
  local parameters = {
    textDocument = vim.lsp.util.make_text_document_params(),
    position = { line = line - 1, character = column },
  }
  local offered = {}
  for _, answer in pairs(vim.lsp.buf_request_sync(0, "textDocument/completion", parameters, 60000)) do
    for _, item in ipairs(answer.result and answer.result.items or {}) do
      table.insert(offered, item.label .. ": " .. item.detail)
    end
  end
  return offered
end

local function reset()
  vim.cmd("silent %bwipeout!")
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  M.wait("the servers to exit", function()
    return #vim.lsp.get_clients() == 0
  end)
end

--- Runs { name, function } pairs, and exits with 1 if any fails.
function M.run(tests)
  local failed = false
  for _, test in ipairs(tests) do
    local passed, problem = pcall(test[2])
    io.stdout:write(passed and ("ok    %s\n"):format(test[1]) or ("FAIL  %s\n%s\n"):format(test[1], problem))
    failed = failed or not passed
    reset()
  end
  os.exit(failed and 1 or 0)
end

return M
