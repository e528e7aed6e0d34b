package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"dsh-jev-sidecar/i18n"
	"dsh-jev-sidecar/internal/config"
	"dsh-jev-sidecar/internal/conversation/store"
	"dsh-jev-sidecar/internal/judge"
	"dsh-jev-sidecar/internal/replay"
)

// largestShown is how many changes --show-text puts on the page.
const largestShown = 12

func replayCommand(a *app) *cobra.Command {
	out := &pageOutput{app: a}
	var changes, showText bool
	command := out.attach(&cobra.Command{
		Use:   "replay [PATH...]",
		Short: "Show what the plugin would have done in your past dsh sessions",
		Long: "Show what the plugin would have done in the session logs under each PATH, by default $DSH_HOME/sessions.\n" +
			"Nothing is sent unless --backend is given here, whatever the settings say.",
	}, func(command *cobra.Command, paths []string) error {
		options := replay.Options{Settings: a.settings, Store: store.Store(config.StorageDir())}
		options.Judge = func(budget judge.Budget) *judge.Client { return a.judge(a.settings.Backend, budget) }
		if a.backend == "" {
			options.Settings.Backend = config.Local
		} else if err := options.Judge(nil).Ready(); err != nil && a.settings.Backend != config.Local {
			return errors.New(judge.AsError(err).In(out.lang))
		}
		if showText && !out.html {
			return usagef("--show-text is for the page, so give --html too")
		} else if showText {
			options.Largest = largestShown
		}
		if changes {
			options.Changed = printChanges
		}
		logs, err := findLogs(paths, out.lang)
		if err != nil {
			return err
		}
		bar := progress(len(logs.Paths), out.lang.T("replay.progress"))
		summary, err := replay.Run(command.Context(), logs, options, func() { _ = bar.Add(1) })
		_ = bar.Finish()
		if err != nil {
			return errors.New(judge.AsError(err).In(out.lang))
		}
		if changes {
			return skippedLogs(summary)
		}
		if err := out.print(summary, summary.Page(out.lang)); err != nil || summary.Logs > 0 {
			return err
		}
		return errQuiet
	})
	command.Flags().BoolVar(&changes, "changes", false, "print each change as a JSON line of {log, seq, callId, text}, and no summary")
	command.Flags().BoolVar(&showText, "show-text", false, "with --html, show the largest changes beside their originals; the page then holds content")
	command.MarkFlagsMutuallyExclusive("changes", "html")
	return command
}

func printChanges(changes []replay.Change) error {
	for _, change := range changes {
		if err := printJSON(change); err != nil {
			return err
		}
	}
	return nil
}

// skippedLogs names the damaged logs, and fails if there was no other.
func skippedLogs(summary replay.Summary) error {
	for _, damage := range summary.Damaged {
		fmt.Fprintf(os.Stderr, "dsh-jev: skipped %q: %s\n", damage.Path, damage.Reason)
	}
	if summary.Logs == 0 {
		return errQuiet
	}
	return nil
}

func findLogs(paths []string, lang i18n.Lang) (replay.Logs, error) {
	named := len(paths) > 0
	if !named {
		paths = []string{filepath.Join(config.HarnessHome(), "sessions")}
	}
	logs, err := replay.Find(paths)
	if len(logs.Paths)+len(logs.Unreadable) > 0 {
		return logs, nil
	}
	if !named && errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return logs, cmp.Or(err, errors.New(lang.T("replay.none", i18n.Args{"paths": strings.Join(paths, ", ")})))
}
