// Package config defines every setting once, as a field of Settings. The field's
// tags are the source of its default, its validation, plugin.json and the manual.
// Settings come in layers: Defaults, and then each source that Parse lays over it.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// The backends that need no entry in Settings.Backends.
const (
	Jev      = "jev"
	Local    = "local"
	DeepSeek = "deepseek"
)

// Settings is the whole configuration. Package shape explains the tags.
type Settings struct {
	Enabled          bool      `json:"enabled" default:"true" doc:"Turn the whole plugin on or off."`
	Backend          string    `json:"backend" default:"\"jev\"" doc:"The judge: jev, deepseek, an id from backends, or local for none."`
	APIKeyEnv        string    `json:"apiKeyEnv" default:"\"TYPESAFE_API_KEY\"" format:"variable" doc:"Variable that holds the key of the jev backend."`
	BaseURL          string    `json:"baseUrl" default:"\"https://api.typesafe.ai\"" format:"url" doc:"Address of the jev backend; /v1/systemone is appended."`
	Model            string    `json:"model" default:"\"jev-latest\"" doc:"Model of the jev backend. Name a version to pin it."`
	SessionCallLimit int       `json:"sessionCallLimit" default:"200" range:"0 1000000" doc:"Most judgments in a conversation. The last tenth is reserved for the model's tools."`
	Backends         []Backend `json:"backends" default:"[]" doc:"More servers, each under an id of its own."`
	Fold             Fold      `json:"fold"`
	Prune            Prune     `json:"prune"`
	Shelve           Shelve    `json:"shelve"`
	Screen           Screen    `json:"screen"`
	Suggest          Suggest   `json:"suggest"`
	Tools            Tools     `json:"tools"`
	MCP              MCP       `json:"mcp"`
	Privacy          Privacy   `json:"privacy"`
	Ledger           Ledger    `json:"ledger"`
}

// Fold configures the folding of what a result repeats.
type Fold struct {
	Enabled     bool   `json:"enabled" default:"true" doc:"Fold repeated text in tool results."`
	LineNumbers string `json:"lineNumbers" default:"\"all\"" enum:"all sparse" doc:"With sparse, only some lines of a read are numbered. That saves more, but a model that has to count can cite the wrong line."`
}

// Shelve configures the setting aside of earlier turns' results.
type Shelve struct {
	Enabled    bool    `json:"enabled" default:"false" doc:"Shelve the results of earlier turns. The context shrinks, but with a cheap cache the price can rise."`
	CachePrice float64 `json:"cachePrice" default:"0.02" range:"0 1" doc:"What a cached token costs, as a share of an uncached one."`
}

// Prune configures the pruning of tool results.
type Prune struct {
	Enabled       bool     `json:"enabled" default:"true" doc:"Prune large tool results."`
	MinTokens     int      `json:"minTokens" default:"2000" range:"0 1000000" doc:"Results with fewer tokens are not pruned."`
	PerTurnLimit  int      `json:"perTurnLimit" default:"3" range:"0 10000" doc:"Most waits for the judge in a turn, for pruning, shelving and skill suggestion together."`
	ToolAllowlist []string `json:"toolAllowlist" default:"[\"read\",\"grep\",\"glob\",\"web_fetch\",\"web_search\"]" doc:"Tools whose results may be pruned. A command's output that dsh would cut is pruned even if its tool is not listed."`
	MinTaskChars  int      `json:"minTaskChars" default:"12" range:"0 10000" doc:"A shorter request is too vague to prune for. A Chinese character counts as two."`
	Shadow        bool     `json:"shadow" default:"false" doc:"Record what folding, pruning and shelving would do, but change nothing."`
	Fallback      string   `json:"fallback" default:"\"none\"" enum:"none local" doc:"With local, prune without the judge when it fails or a limit is reached."`
	TimeoutMs     int      `json:"timeoutMs" default:"1500" range:"50 600000" doc:"Longest wait for one result or hint, in milliseconds."`
}

// Screen configures the warning about planted instructions.
type Screen struct {
	Enabled       bool     `json:"enabled" default:"true" doc:"Warn of instructions planted in fetched content."`
	MinTokens     int      `json:"minTokens" default:"300" range:"0 1000000" doc:"Pages with fewer tokens are not sent to the judge for screening."`
	Threshold     float64  `json:"threshold" default:"0.75" range:"0 1" doc:"Probability from which a warning is added."`
	ToolAllowlist []string `json:"toolAllowlist" default:"[\"web_fetch\",\"web_search\"]" doc:"Tools whose results the judge and the embedded screen both read. An empty list turns all screening off."`
}

// Suggest configures skill suggestion.
type Suggest struct {
	Enabled        bool    `json:"enabled" default:"true" doc:"Suggest at most one skill a turn."`
	MinCatalogSize int     `json:"minCatalogSize" default:"15" range:"0 100000" doc:"With fewer skills than this, nothing is suggested."`
	MinConfidence  float64 `json:"minConfidence" default:"0.3" range:"0 1" doc:"Confidence that a suggestion needs."`
}

// Tools configures the tools that the model calls.
type Tools struct {
	Backend    string   `json:"backend" default:"\"\"" doc:"Backend of the tools. Empty means the same as backend."`
	Expose     []string `json:"expose" default:"[\"jev_ask\",\"jev_gate\"]" enum:"jev_ask jev_gate jev_decide dsh_decision_capabilities dsh_decision_ask dsh_decision_classify dsh_decision_check dsh_decision_score dsh_decision_rank" doc:"Tools to offer the model when there is a judge. Each adds tokens to every request."`
	AutoAccept float64  `json:"autoAccept" default:"0.8" range:"0.5 1" doc:"Confidence from which the gate accepts a claim. A caller can raise it, never lower it."`
	Images     bool     `json:"images" default:"false" doc:"Let the tools send images and ask box questions. Secrets in an image cannot be masked."`
}

// MCP caps the MCP server and the Claude Code hooks, in place of SessionCallLimit.
type MCP struct {
	ConnectionTokens  int `json:"connectionTokens" default:"2000000" range:"0 2000000000" doc:"Input tokens that one MCP connection may send to the judge."`
	DayTokens         int `json:"dayTokens" default:"5000000" range:"0 2000000000" doc:"Input tokens a day, for all MCP servers and Claude Code hooks together."`
	RequestsPerMinute int `json:"requestsPerMinute" default:"120" range:"0 10000000" doc:"Requests a minute from one MCP server. 0 lifts the cap."`
	TokensPerSecond   int `json:"tokensPerSecond" default:"200000" range:"0 2000000000" doc:"Input tokens a second from one MCP server. 0 lifts the cap."`
}

// Privacy limits what leaves the machine.
type Privacy struct {
	Workspace string `json:"workspace" default:"\"send\"" enum:"send local" doc:"With local, files, searches and command output are ranked on this machine, and refs to files are refused."`
}

// Ledger configures the record of judgments.
type Ledger struct {
	Enabled bool `json:"enabled" default:"true" doc:"Record what the plugin does, without any text. Turning it off keeps the existing records."`
}

// Prunes reports whether a tool's results may be pruned.
func (s Settings) Prunes(tool string) bool {
	return s.Enabled && s.Prune.Enabled && slices.Contains(s.Prune.ToolAllowlist, tool)
}

// Screens reports whether a tool's results are screened.
func (s Settings) Screens(tool string) bool {
	return s.Enabled && s.Screen.Enabled && slices.Contains(s.Screen.ToolAllowlist, tool)
}

// ScreensOutsideText reports whether the embedded screen reads what other tools bring from outside. An empty list turns screening off.
func (s Settings) ScreensOutsideText() bool {
	return s.Enabled && s.Screen.Enabled && len(s.Screen.ToolAllowlist) > 0
}

// AutomaticCallLimit returns the judgments that the automatic features may make, which leaves a tenth to the tools.
func (s Settings) AutomaticCallLimit() int {
	return s.SessionCallLimit - s.SessionCallLimit/10
}

// ToolsBackend returns the id of the backend that answers the model's tools.
func (s Settings) ToolsBackend() string {
	return cmp.Or(s.Tools.Backend, s.Backend)
}

// StorageDir returns the folder that holds everything this program stores.
func StorageDir() string {
	return filepath.Join(HarnessHome(), "storages", "dsh_jev_sidecar")
}

// HarnessHome returns dsh's own folder.
func HarnessHome() string {
	if home := os.Getenv("DSH_HOME"); home != "" {
		return home
	}
	user, _ := os.UserHomeDir() // With no home at all, the folder is relative, as it is for dsh.
	return filepath.Join(user, ".dsh")
}
