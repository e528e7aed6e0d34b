package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"dsh-jev-sidecar/hooks/claude"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/tools/ask"
)

type hookMethod func(claude.Hooks, context.Context, claude.Event) claude.Reply

func hookCommand(a *app) *cobra.Command {
	hook := &cobra.Command{
		Use:   "hook",
		Short: "Answer a Claude Code hook, given its event on standard input",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("name the hook: pre-tool-use or post-tool-use") },
	}
	add := func(name, short string, method hookMethod) {
		hook.AddCommand(&cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, Run: func(command *cobra.Command, _ []string) {
			// Exit status 2, which a panic also gives, would block the tool.
			if err := a.answerHook(command.Context(), method); err != nil {
				fmt.Fprintln(os.Stderr, "dsh-jev: nothing was checked:", err)
			}
		}})
	}
	add("pre-tool-use", "Ask before a shell command that is not confidently harmless", claude.Hooks.PreToolUse)
	add("post-tool-use", "Warn of instructions planted in a tool's result or error", claude.Hooks.PostToolUse)
	return hook
}

func (a *app) answerHook(ctx context.Context, method hookMethod) (err error) {
	defer ask.Recover(&err)
	text, err := readSoleText("-")
	if err != nil {
		return err
	}
	event, err := claude.Parse(text)
	if err != nil {
		return fmt.Errorf("standard input is not a hook's event: %w", err)
	}
	budget := a.ledger().DailyBudget(a.settings.MCP.DayTokens)
	reply := method(claude.Hooks{
		Settings: a.settings, Lang: locale(), Record: a.ledger().Record,
		Client: func(backend string) *judge.Client {
			// The event names the folder that the agent has moved to, and this variable the project.
			return a.judgeUnlessMocked(backend, budget).In(os.Getenv("CLAUDE_PROJECT_DIR"))
		},
	}, ctx, event)
	if reply == (claude.Reply{}) {
		return nil
	}
	return printJSON(reply)
}
