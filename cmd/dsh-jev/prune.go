package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation"
	"dsh-jev-sidecar/internal/eval/pruneeval"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/tokens"
	"dsh-jev-sidecar/prune"
)

// pruning is one run of the prune command.
type pruning struct {
	*app
	// flags is the problem as the command line gives it.
	flags         pruneeval.Problem
	keep          float64
	jsonl, dryRun bool
}

type prunedJSON struct {
	Text         string        `json:"text"`
	Kept         []prune.Range `json:"kept"`
	TokensBefore int           `json:"tokensBefore"`
	TokensAfter  int           `json:"tokensAfter"`
	Backend      string        `json:"backend"`
	Skip         *string       `json:"skip"`
}

func pruneCommand(a *app) *cobra.Command {
	p := &pruning{app: a}
	command := &cobra.Command{
		Use:   "prune --task TEXT FILE",
		Short: "Print the lines of a file, page or search result that a task needs",
		Example: `  dsh-jev prune --task "why does the retry wait twice?" client.go
  grep -rn timeout src | dsh-jev prune --task "raise the upload timeout" --keep 0.3 -`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("keep") {
				if err := checkKeep(p.keep); err != nil {
					return err
				}
			}
			return p.run(command.Context(), args)
		},
	}
	flags := command.Flags()
	flags.StringVar(&p.flags.Request, "task", "", "the user's request, as `text`")
	flags.StringVar(&p.flags.Tool, "tool", "", "`name` of the tool that gave the text: read, grep, glob, web_fetch, web_search or bash (default: told from the text, else read)")
	flags.StringVar(&p.flags.Path, "path", "", "the `file` that was read or the folder searched (default: FILE)")
	flags.StringVar(&p.flags.Pattern, "pattern", "", "the `text` that was searched for")
	flags.StringVar(&p.flags.Command, "command", "", "the command `line` that printed the text, for --tool bash")
	flags.IntVar(&p.flags.ExitCode, "exit-code", 0, "the `status` with which that command ended")
	flags.Float64Var(&p.keep, "keep", 0, "always cut, to this `share` of the bytes, markers included")
	flags.BoolVar(&p.jsonl, "jsonl", false, "read one {request, text, tool, path, pattern, command, exit_code} a line, and print one result a line")
	flags.BoolVar(&p.dryRun, "dry-run", false, "print each request that would go to the backend, and send nothing")
	return command
}

func checkKeep(keep float64) error {
	if keep > 0 && keep <= 1 {
		return nil
	}
	return usagef("--keep must be above 0 and at most 1, such as 0.3")
}

func (p *pruning) run(ctx context.Context, args []string) (err error) {
	if p.jsonl {
		return eachRecord(p.app, args, func(problem pruneeval.Problem) error {
			problem.Request, problem.Tool = cmp.Or(problem.Request, p.flags.Request), cmp.Or(problem.Tool, p.flags.Tool)
			return p.runOne(ctx, problem, "")
		})
	}
	problem := p.flags
	switch {
	case len(args) == 0:
		return usagef("name a FILE, or - for standard input")
	case strings.TrimSpace(problem.Request) == "" && !problem.Call("").ShowsOutput():
		return usagef("say with --task what the text is needed for")
	case args[0] != "-":
		problem.Path = cmp.Or(problem.Path, args[0])
	}
	if problem.Text, err = readSoleText(args[0]); err != nil {
		return err
	}
	return p.runOne(ctx, problem, args[0])
}

// runOne prunes one text, which was read from the file named source if there is one.
func (p *pruning) runOne(ctx context.Context, problem pruneeval.Problem, source string) error {
	host, planned := p.host(), false
	if host.Keep = p.keep; p.dryRun {
		host.DryRun = func(plan judge.Plan) {
			for _, body := range plan.Bodies {
				fmt.Printf("%s\n", []byte(body))
				planned = true
			}
		}
	}
	decision := problem.Decide(ctx, host, source)
	switch {
	case p.dryRun && !planned && decision.Fault == nil:
		fmt.Fprintln(os.Stderr, "dsh-jev: nothing would be sent:", cmp.Or(decision.Skip, "this text is ranked on this machine"))
		return nil
	case p.dryRun:
		return decision.Fault
	case decision.Skip == string(prune.TooLarge) && !p.jsonl:
		return fmt.Errorf("%s: over the limit of %d MiB or %d lines", source, prune.MaxBytes>>20, prune.MaxLines)
	case decision.Fault != nil:
		fmt.Fprintln(os.Stderr, "dsh-jev:", decision.Backend+":", decision.Fault)
		if host.Settings.Prune.Fallback == config.Local {
			decision.Backend = config.Local
		}
	}
	return p.printDecision(problem, decision)
}

func (p *pruning) printDecision(problem pruneeval.Problem, decision conversation.Decision) error {
	before, after := problem.Text, cmp.Or(decision.Text, problem.Text)
	if p.json {
		out := prunedJSON{
			Text: after, Kept: problem.Kept(decision), TokensBefore: tokens.Count(before), TokensAfter: tokens.Count(after), Backend: decision.Backend,
		}
		if decision.Skip != "" {
			out.Skip = &decision.Skip
		}
		return printJSON(out)
	}
	if decision.Skip == "" {
		after += "\n"
	} else {
		fmt.Fprintln(os.Stderr, "dsh-jev: passed whole:", decision.Skip)
	}
	_, err := os.Stdout.WriteString(after)
	return err
}
