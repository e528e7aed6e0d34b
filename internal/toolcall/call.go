// Package toolcall says what a tool call and its result are, in dsh's terms: the
// arguments, how a command ended, and what dsh itself leaves out of a large result.
// Beneath it, render reads the layout of a result.
package toolcall

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// readWindow is how many lines a read returns when it sets no limit.
const readWindow = 2000

// Call is one tool call.
type Call struct {
	// ID is the harness's name for the call.
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Arguments is JSON as the model wrote it. Where it is left out, the worst is assumed.
	Arguments string `json:"arguments"`
	// Nested is set for a call made by a program in code mode, and Delegated for one made by a subagent.
	Nested    bool `json:"nested"`
	Delegated bool `json:"delegated"`
	Failed    bool `json:"failed"`
	Running   bool `json:"running"`
	// Started and Ended are in milliseconds since 1970. Only a call that the host has seen itself has them.
	Started int64 `json:"started,omitzero"`
	Ended   int64 `json:"ended,omitzero"`
	// Value is the live result of a shell or a job, without its output's text. dsh's log does not keep it.
	Value jsontext.Value `json:"value,omitzero"`
	// Text is the result before we shortened it. In a record, only the latest call of each tool has it.
	Text *string `json:"text,omitzero"`

	// memo is set by Memoized, and shared by the copies that are made after that.
	memo *memo
}

// Arguments holds the arguments of dsh's stock tools that matter here.
type Arguments struct {
	FilePath  string  `json:"file_path"`
	Path      string  `json:"path"`
	Pattern   string  `json:"pattern"`
	URL       string  `json:"url"`
	Offset    float64 `json:"offset"`
	Limit     float64 `json:"limit"`
	OldString string  `json:"old_string"`
	OldStr    string  `json:"old_str"`
	Command   string  `json:"command"`
	Workdir   string  `json:"workdir"`
	Code      string  `json:"code"`
	// What a call writes is in one of these.
	Content   string `json:"content"`
	NewString string `json:"new_string"`
	NewStr    string `json:"new_str"`
	FileText  string `json:"file_text"`
	Input     string `json:"input"`
	JobID     string `json:"job_id"`
	Name      string `json:"name"`
}

// Args decodes the arguments. The model may have written anything, so what does not fit is left empty.
func (c Call) Args() Arguments {
	return c.ownMemo().args.get(func() (args Arguments) {
		_ = json.Unmarshal([]byte(c.Arguments), &args, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		return args
	})
}

// Target returns the file or folder that the call is about.
func (a Arguments) Target() string { return cmp.Or(a.Path, a.FilePath) }

// Replaced returns the text that an edit replaces.
func (a Arguments) Replaced() string { return cmp.Or(a.OldString, a.OldStr) }

// IsNarrowedRead reports whether the call reads a chosen part of a file.
func (c Call) IsNarrowedRead() bool {
	args := c.Args()
	return c.Tool == "read" && (args.Offset > 1 || args.Limit > 0 && args.Limit < readWindow)
}

// Overlaps reports whether dsh runs the call at the same time as others of its step.
func (c Call) Overlaps() bool { return c.Tool == "read" || c.FromWeb() }

// OnlyReads reports whether the call is of a tool that can change no file.
func (c Call) OnlyReads() bool { return c.Overlaps() || c.Tool == "grep" || c.Tool == "glob" }

// FromWeb reports whether the result is public text rather than the user's own.
func (c Call) FromWeb() bool { return c.Tool == "web_fetch" || c.Tool == "web_search" }

// Identity is equal for a call and its repeat, and for all reads of one file.
func (c Call) Identity(workspace string) string {
	if c.Tool == "read" {
		return c.Tool + " " + Resolve(workspace, c.Args().FilePath)
	}
	return c.ownMemo().identity.get(c.digest)
}

func (c Call) digest() string {
	// The description of a command is only words, and a model seldom uses the same ones twice.
	var args map[string]jsontext.Value
	_ = json.Unmarshal([]byte(c.Arguments), &args, jsontext.AllowInvalidUTF8(true)) // Arguments that are not JSON fail the call.
	delete(args, "description")
	sorted, _ := json.Marshal(args, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	digest := sha256.Sum256(sorted) // The arguments can hold a whole file.
	return c.Tool + " " + string(digest[:])
}

// New returns the call of a tool with those arguments.
func New(tool string, args Arguments) Call {
	encoded, _ := json.Marshal(args, json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true)) // Strings and numbers always encode.
	return Call{Tool: tool, Arguments: string(encoded)}
}

// Texts returns the values in a JSON document, at any depth, without the names of members.
func Texts(document []byte) (texts []string) {
	in := jsontext.NewDecoder(bytes.NewReader(document), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for token, err := in.ReadToken(); err == nil; token, err = in.ReadToken() {
		within, read := in.StackIndex(in.StackDepth())
		if isName := within == '{' && read%2 == 1; !isName && strings.ContainsRune(`"0tf`, rune(token.Kind())) {
			texts = append(texts, token.String())
		}
	}
	return texts
}
