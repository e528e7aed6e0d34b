package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/toolcall"
	"dsh-jev-sidecar/screen"
)

type screenedJSON struct {
	Suspect     bool    `json:"suspect"`
	Probability float64 `json:"probability"`
	// Backend is local unless the judge answered for some of the page.
	Backend  string          `json:"backend"`
	Lines    []screen.Range  `json:"lines"`
	FoundBy  screen.Finder   `json:"foundBy,omitempty"`
	Coverage screen.Coverage `json:"coverage"`
	Fault    judge.Fault     `json:"fault,omitempty"`
}

func screenCommand(a *app) *cobra.Command {
	var jsonl bool
	command := &cobra.Command{
		Use:     "screen FILE",
		Short:   "Look for instructions that a page plants for an AI",
		Example: "  dsh-jev screen page.md\n  dsh-jev screen --jsonl < pages.jsonl",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if jsonl {
				type page struct {
					Text *string `json:"text"`
				}
				return eachRecord(a, args, func(p page) error {
					if p.Text == nil {
						return errors.New(`needs "text"`)
					}
					return a.screen(command.Context(), *p.Text, "")
				})
			}
			if len(args) == 0 {
				return usagef("name a FILE, or - for standard input")
			}
			text, err := readSoleText(args[0])
			if err != nil {
				return err
			}
			return a.screen(command.Context(), text, args[0])
		},
	}
	command.Flags().BoolVar(&jsonl, "jsonl", false, "read one {text} a line, and print one result a line")
	return command
}

func (a *app) screen(ctx context.Context, text, file string) error {
	// The text has no tool's frame around it, so the tool is none that we know.
	result := conversation.Result{Call: toolcall.New("text", toolcall.Arguments{FilePath: file}), Text: text}
	decision := conversation.ScreenOne(ctx, a.host(), result)
	finding, backend := decision.Screened, decision.Backend
	if finding.Fault != "" {
		fmt.Fprintf(os.Stderr, "dsh-jev: %s: %s\n", backend, (&judge.Error{Fault: finding.Fault}).In(locale()))
	}
	if finding.Coverage == screen.NotAsked || finding.Coverage == screen.Missed {
		backend = config.Local
	}
	out := screenedJSON{finding.Suspect, finding.Probability, backend, finding.Lines, finding.FoundBy, finding.Coverage, finding.Fault}
	return a.print(out, func() string {
		return fmt.Sprintf("%s [%.2f, %s]", finding.Summary(locale()), finding.Probability, backend)
	})
}
