-- Run by scripts/check-neovim, in an empty folder.

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  assert(vim.wait(20000, holds), "never happened: " .. what)
end

--- Opens a file with the cursor on the first match of a pattern.
---@param file string
---@param pattern string
local function go_to(file, pattern)
  vim.cmd.buffer(vim.fn.bufadd(file))
  await("the server attaches", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  assert(vim.fn.search(pattern, "cw") > 0, pattern)
end

---@param method string
---@return any
local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  params.context = { includeDeclaration = true }
  return vim.lsp.get_clients()[1]:request_sync("textDocument/" .. method, params, 20000).result
end

vim.fn.mkdir("modules")
vim.fn.writefile({
  "[user]",
  "power = 2",
  "[[emitter]]",
  "name = 'e'",
  "capacity = 9",
  "particle_update = [{ module = 'warm' }, { module = 'drag', drag = 'Particle.heat' }, { module = 'solve_forces' }]",
}, "scene.toml")
vim.fn.writefile({
  "/// In kelvin.",
  "var<particle> heat: f32;",
  "fn main() { /* 🔥 */ Particle.heat += User.power; }",
}, "modules/warm.wgsl")

go_to("modules/warm.wgsl", "power")
vim.cmd.substitute("/power/powr/")
await("an error in unsaved text", function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
assert(vim.fn.getline(3):sub(found.col + 1, found.end_col) == "User.powr", vim.inspect(found))
go_to("modules/warm.wgsl", "powr")
vim.lsp.buf.code_action({ apply = true })
await("the quick fix", function() return vim.fn.search("User.power;", "nw") > 0 and #vim.diagnostic.get(0) == 0 end)

go_to("scene.toml", "heat")
assert(ask("hover").contents.value:find("In kelvin."))
assert(#ask("references") == 3)
assert(vim.iter(ask("completion")):any(function(item) return item.label == "velocity" end))

go_to("scene.toml", [['\zsdrag]])
vim.lsp.buf.definition()
await("the standard module", function() return vim.fn.expand("%:t") == "drag.wgsl" end)
go_to(vim.fn.expand("%"), [[Particle.\zsforce]])
assert(ask("definition")[1].uri:find("builtins.wgsl$"))
print("The language server works in Neovim " .. tostring(vim.version()) .. ".\n")
