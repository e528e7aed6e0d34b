package fold

import (
	"slices"
	"strings"

	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/internal/toolcall/shell"
)

// output says what a result is, and so what may be done to it.
type output struct {
	// toFollow is an instruction file, a plan or a saved original, which is never touched.
	toFollow bool
	// isFile is set when some of it may be a file's own text.
	isFile, isRead bool
	// hasHits is set when its lines may begin with a path and a line number, and hasPrefixes when any prefix may be said once.
	hasHits, hasPrefixes bool
	// mayCompact is set when JSON in it is not a file's.
	mayCompact bool
}

func (c *Context) describe(call toolcall.Call, text string) output {
	args := call.Args()
	files := []string{args.Target(), args.URL}
	o := output{isFile: strings.Contains(text, "\n@@ -")}
	switch {
	case call.Tool == "read":
		o.isFile, o.isRead = true, true
	case call.Tool == "grep": // A hit is a line of a file, but its path is not.
		o.isFile, o.hasHits, o.hasPrefixes, files = true, true, true, nil
	case call.IsShell():
		line := call.Line("")
		printed, prints := line.PrintedFiles()
		o.hasHits, files = true, printed
		finds := slices.ContainsFunc(line.Commands, shell.Command.Finds)
		if o.isFile = o.isFile || prints; o.isFile {
			o.hasHits = finds
		}
		o.mayCompact = !finds && !slices.ContainsFunc(shell.DottedNames(args.Command), isJSONFile)
	case call.Tool == "job_output":
		o.isFile, o.hasHits, o.mayCompact = o.isFile || c.fileJobs[args.JobID], true, true
	case call.Tool == "web_fetch": // A page quotes code, which the model may copy.
		o.isFile = true
	case call.Tool != "glob": // A server's tool that is given a path may return that file.
		o.isFile, o.mayCompact = o.isFile || args.Target() != "", true
	}
	o.hasPrefixes = o.hasPrefixes || !o.isFile
	o.toFollow = slices.ContainsFunc(files, toolcall.IsToFollow)
	return o
}

func isJSONFile(name string) bool {
	return strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, "//")
}

// noteJob remembers a command that prints a file and has gone on in the background.
func (c *Context) noteJob(call toolcall.Call, text string) {
	if job := call.JobIn(text); job != "" {
		if _, prints := call.Line("").PrintedFiles(); prints {
			c.fileJobs[job] = true
		}
	}
}
