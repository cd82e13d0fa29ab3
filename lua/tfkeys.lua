-- What tfkeys adds to Neovim's own LSP client: a status text, :TfkeysEnvironments, and saving what a fix edits.
local M = {}

local MAX_NAMES = 3

-- The last tfkeys/status notification of each client, by its id.
local statuses = {}

function M.on_status(_, status, context)
  statuses[context.client_id] = status
  vim.cmd.redrawstatus()
end

--- A text for the status line, such as "tfkeys: only dev (1 of 2 environments)". Empty where tfkeys is not attached.
function M.status()
  local client = vim.lsp.get_clients({ name = "tfkeys", bufnr = 0 })[1]
  local status = client and statuses[client.id]
  if not status then
    return ""
  end
  local all, checked, parts = status.environments, status.checkedEnvironments, {}
  local names = #checked > 0 and #checked <= MAX_NAMES and table.concat(checked, ", ") or nil
  if #checked < #all then
    local share = ("%d of %d environments"):format(#checked, #all)
    table.insert(parts, names and ("only %s (%s)"):format(names, share) or "only " .. share)
  elseif #all > 0 then
    table.insert(parts, names or ("all %d environments"):format(#all))
  end
  if #status.problems + #status.notAnalysed > 0 then
    table.insert(parts, "not fully checked")
  end
  return #parts > 0 and "tfkeys: " .. table.concat(parts, " · ") or "tfkeys"
end

--- An empty list stands for all of them.
local function check_only(client, names)
  client.settings = vim.deepcopy(client.settings)
  client.settings.tfkeys = vim.tbl_extend("force", client.settings.tfkeys or {}, { environments = names })
  client:notify("workspace/didChangeConfiguration", { settings = client.settings })
end

function M.add_commands(client, buffer)
  local function environments()
    return statuses[client.id] and statuses[client.id].environments or {}
  end
  vim.api.nvim_buf_create_user_command(buffer, "TfkeysEnvironments", function(command)
    if #command.fargs > 0 then
      return check_only(client, command.fargs)
    end
    local choices = vim.list_extend({ "All environments" }, environments())
    vim.ui.select(choices, { prompt = "Which environments should tfkeys check?" }, function(name, position)
      if name then
        check_only(client, position > 1 and { name } or {})
      end
    end)
  end, {
    desc = "Choose the environments that tfkeys checks",
    nargs = "*",
    complete = function(typed)
      return vim.tbl_filter(function(name)
        return vim.startswith(name, typed)
      end, environments())
    end,
  })
end

--- A fix may edit a hidden buffer. Unless all its files are saved, Terraform would read half of the fix.
function M.on_save_files(_, files)
  for _, uri in ipairs(files.uris) do
    vim.api.nvim_buf_call(vim.uri_to_bufnr(uri), function()
      vim.cmd("silent update")
    end)
  end
end

--- Applies a rename as Neovim does, and saves it if it reaches several files.
function M.on_rename(problem, edit, context)
  if problem then
    return vim.notify("tfkeys: " .. problem.message, vim.log.levels.WARN)
  end
  vim.lsp.handlers["textDocument/rename"](problem, edit, context)
  local uris = vim.tbl_keys(edit and edit.changes or {})
  for _, change in ipairs(edit and edit.documentChanges or {}) do
    table.insert(uris, change.textDocument and change.textDocument.uri)
  end
  if #uris > 1 then
    M.on_save_files(nil, { uris = uris })
  end
end

return M
